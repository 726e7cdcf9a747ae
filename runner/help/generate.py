"""Usage: generate.py GPUFAULT SHARE_FOLDER. Writes the man page and shell completion."""

import sys
from pathlib import Path

import completion
from man_page import man_page
from usage import read_usage

WRITERS = {
    "man/man1/gpufault.1": man_page,
    "bash-completion/completions/gpufault": completion.bash,
    "zsh/site-functions/_gpufault": completion.zsh,
    "fish/vendor_completions.d/gpufault.fish": completion.fish,
}


def main() -> None:
    program, share = map(Path, sys.argv[1:])
    usage = read_usage(program)
    for name, write in WRITERS.items():
        (share / name).parent.mkdir(parents=True, exist_ok=True)
        (share / name).write_text(write(usage), encoding="utf-8")


if __name__ == "__main__":
    main()
