"""--changed-since sweeps the sites that a change can have touched, and no others."""

import json

import pytest

SOURCE = """#include <cuda_runtime_api.h>
#include <stdio.h>

static int open_stream(cudaStream_t *stream)
{
    return cudaStreamCreate(stream);
}

int main(void)
{
    cudaStream_t stream;
    void *memory;
    int status = cudaMalloc(&memory, 64);

    if (status != 0) {
        puts("no memory");
        return 1;
    }
    if (cudaMemset(memory, 0, 64) != 0)
        return puts("not cleared");
    if (open_stream(&stream) != 0)
        return puts("no stream");
    puts("done");
}
"""
ALL = {"cudaMalloc", "cudaMemset", "cudaStreamCreate"}


class Checkout:
    def __init__(self, product, compile_c, folder):
        self.product, self.compile_c, self.folder = product, compile_c, folder
        self.file = folder / "my src/äpp.c"
        self.file.parent.mkdir(parents=True)
        self.file.write_text(SOURCE)
        self.git("init", "-b", "main")
        self.commit()

    def git(self, *words):
        identity = ["-c", "user.name=A", "-c", "user.email=a@example.org"]
        self.product.start("git", *identity, *words, cwd=self.folder, check=True)

    def commit(self):
        self.git("add", ".")
        self.git("commit", "--allow-empty", "-m", "A change")

    def sweep(self, since="main", debug="-g"):
        program = self.compile_c(self.file, self.folder.parent / "app", debug)
        flags = ["--quick", f"--changed-since={since}", "--json=-"]
        return self.product.gpufault("sweep", *flags, "--", program, cwd=self.file.parent)

    def swept(self, **options):
        result = self.sweep(**options)
        assert result.returncode == 0, result.stderr
        return {trial["function"] for trial in json.loads(result.stdout)["trials"]}


@pytest.fixture
def checkout(product, compile_c, tmp_path):
    return Checkout(product, compile_c, tmp_path / "project")


@pytest.mark.parametrize(
    ("old", "new", "functions"),
    [
        ('"done"', '"finished"', set()),
        ("0, 64)", "1, 64)", {"cudaMemset"}),
        ("open_stream(&stream) != 0", "open_stream(&stream)", {"cudaStreamCreate"}),
        ('"no memory"', '"out of memory"', {"cudaMalloc"}),
        ("        return 1;\n    }\n", "        return 2;\n    }\n", {"cudaMalloc"}),
        ("    void *memory;\n", "    void *memory;\n    \n    \n", set()),
    ],
)
def test_an_edit_chooses_its_sites(checkout, old, new, functions):
    checkout.file.write_text(SOURCE.replace(old, new))
    assert checkout.swept() == functions


def test_a_removed_check_is_found(checkout):
    checkout.file.write_text(SOURCE.replace('        puts("no memory");\n', ""))
    assert "[silent]" in checkout.sweep().stderr


def test_later_commits_of_the_base_are_not_the_branchs(checkout):
    checkout.git("branch", "topic")
    checkout.file.write_text(SOURCE.replace('"no memory"', '"out of memory"'))
    checkout.commit()
    checkout.git("switch", "topic")
    checkout.file.write_text(SOURCE.replace("0, 64)", "1, 64)"))
    checkout.commit()
    assert checkout.swept() == {"cudaMemset"}


def test_what_git_cannot_vouch_for_is_swept(checkout):
    assert checkout.swept(debug="-g0") == ALL
    checkout.file = checkout.file.rename(checkout.file.with_name("nëw.c"))
    assert checkout.swept() == ALL


@pytest.mark.parametrize("since", ["no-such-branch", "--output=stray", ""])
def test_a_bad_commit_is_refused(checkout, since):
    result = checkout.sweep(since)
    assert result.returncode == 125
    assert "--changed-since: git says" in result.stderr
    assert not list(checkout.folder.rglob("stray"))
