"""The CI recipes: their gpufault commands are run here, and linters read the rest."""

import os
import shutil

import pytest
import yaml

# Runs a batch script at once, for each index of its array, on whatever device there is.
SBATCH = """#!/bin/bash
last=1
while [[ $1 == --* ]]; do
    case $1 in --array=*) last=${1##*-} ;; --output=*) log=${1#*=} ;; esac
    shift
done
sed -i 's/--device gpu/--device auto/' "$1"
for index in $(seq "$last"); do
    SLURM_ARRAY_TASK_ID=$index bash "$@" > "${log/\\%a/$index}"
done
echo "7;cluster"
"""


@pytest.fixture
def recipes(product):
    return product.source / "examples/ci"


@pytest.fixture
def shell(product, tmp_path):
    """Runs a script in a project that has gpufault and one test with a bug."""
    (tmp_path / "build").mkdir()
    test = f'add_test(bugs "{product.program("chaos_subject")}" two_bugs)'
    (tmp_path / "build/CTestTestfile.cmake").write_text(test)
    (tmp_path / ".gpufault").symlink_to(product.build)
    (tmp_path / "sbatch").write_text(SBATCH)
    (tmp_path / "sbatch").chmod(0o755)
    path = f"{product.command.parent}:{tmp_path}:{os.environ['PATH']}"

    def run(script, **variables):
        return product.start("bash", "-ec", script, cwd=tmp_path, env={"PATH": path} | variables)

    return run


def test_github_shards_pass_and_their_merge_fails(recipes, shell, tmp_path):
    jobs = yaml.safe_load((recipes / "github-actions.yml").read_text())["jobs"]
    steps = {step.get("name"): step.get("run") for job in jobs.values() for step in job["steps"]}
    shards = jobs["sweep"]["strategy"]["matrix"]["shard"]
    for shard in shards:
        assert shell(steps["Sweep"], SHARD=shard, SHARDS=len(shards)).returncode == 0
    assert shell(steps["Merge"]).returncode == 1
    assert '"ruleId": "crashed"' in (tmp_path / "gpufault.sarif").read_text()


@pytest.mark.parametrize("job", ["gpufault-sweep", "gpufault-chaos"])
def test_gitlab_jobs_fail_with_junit(recipes, shell, tmp_path, job):
    [script] = yaml.safe_load((recipes / "gitlab-ci.yml").read_text())[job]["script"]
    assert shell(script, CHAOS_BUDGET="5s").returncode == 1
    assert '<failure type="crashed"' in (tmp_path / "gpufault.xml").read_text()


def test_the_slurm_array_is_merged(product, recipes, shell, tmp_path):
    program = product.program("chaos_subject")
    assert shell(f"{recipes}/slurm-sweep.sh 3 {program} two_bugs").returncode == 0
    [report] = tmp_path.glob("gpufault-*/report.txt")
    assert "[crashed]" in report.read_text()
    assert "partial" not in report.read_text()


@pytest.mark.parametrize(
    ("linter", "name"), [("actionlint", "github-actions.yml"), ("shellcheck", "slurm-sweep.sh")]
)
def test_linters_accept_them(product, recipes, linter, name):
    if not shutil.which(linter):
        pytest.skip(f"needs {linter}")
    result = product.start(linter, recipes / name)
    assert result.returncode == 0, result.stdout
