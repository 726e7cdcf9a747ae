"""The man page and shell completion, which are made from --help."""

import re
import shutil

import pytest


def need(program):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")


def test_the_man_page_has_every_flag_and_no_warning(product):
    need("groff")
    page = product.build / "share/man/man1/gpufault.1"
    result = product.start("groff", "-man", "-ww", "-Tascii", "-P-cbou", page)
    assert result.stderr == ""
    commands = re.findall(r"^  (\w+) ", product.gpufault("--help").stdout, re.MULTILINE)
    assert "report" in commands
    for command in commands:
        section = result.stdout.split(f"\n   gpufault {command}\n")[1].split("\n   gpufault ")[0]
        flags = re.findall(r"--\w[\w-]*", product.gpufault(command, "--help").stdout)
        assert [flag for flag in flags if flag not in section and flag != "--help"] == []


@pytest.mark.parametrize(
    ("words", "offers"),
    [
        ("rep", "report"),
        ("report --j", "--json --junit"),
        ("report --color a", "auto always"),
        ("report --color = n", "never"),
        ("report --json ''", ""),
        ("report -- --j", ""),
    ],
)
def test_bash_completes(product, words, offers):
    script = f"""source "$0"; COMP_WORDS=(gpufault {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _gpufault; echo "${{COMPREPLY[@]}}" """
    completion = product.build / "share/bash-completion/completions/gpufault"
    result = product.start("bash", "-c", script, completion)
    assert (result.stdout.strip(), result.stderr) == (offers, "")


def test_fish_completes(product, tmp_path):
    need("fish")
    script = 'source $argv[1]; complete -C "gpufault report --color=n"'
    completion = product.build / "share/fish/vendor_completions.d/gpufault.fish"
    result = product.start("fish", "-N", "-c", script, completion, env={"HOME": tmp_path})
    assert result.stdout.split()[0] == "--color=never"


def test_zsh_completes(product):
    need("zsh")
    # Completion runs only in an interactive shell on a terminal.
    script = r"""zmodload zsh/zpty; zpty shell zsh -fi
        zpty -w shell "fpath=(${(q)1} \$fpath); autoload compinit; compinit -uD"
        zpty -w shell 'gpufault() { echo "<$*>"; exit }'
        zpty -w shell $'gpufault rep\t--col\tn\t'
        zpty -r shell"""
    folder = product.build / "share/zsh/site-functions"
    result = product.start("zsh", "-fc", script, "zsh", folder, timeout=60)
    assert "<report --color=never>" in result.stdout
