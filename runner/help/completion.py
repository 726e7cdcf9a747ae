"""Writes completion for bash, zsh and fish."""

import re
from shlex import quote

from usage import Command, Flag, Usage

BASH = """\
_gpufault() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} words='' i
    # Bash splits --flag=value into three words.
    [[ $word == = ]] && word=
    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}
    for ((i = 2; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} == -- ]] || continue
        if declare -F _command_offset >/dev/null; then _command_offset $((i + 1)); fi
        return
    done
    case "${COMP_WORDS[1]} $before $word" in
@CASES@
    esac
    ((COMP_CWORD == 1)) && words="@COMMANDS@ --help --version"
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _gpufault gpufault
"""


def bash(usage: Usage) -> str:
    cases = []
    for command in usage.commands:
        for flag in command.flags:
            if flag.choices:
                choices = quote(" ".join(flag.choices))
                cases.append(f'    "{command.name} {flag.long} "*) words={choices} ;;')
        flags = quote(" ".join([*(flag.long for flag in command.flags), "--help"]))
        cases.append(f'    "{command.name} "*" -"*) words={flags} ;;')
    names = " ".join(command.name for command in usage.commands)
    return BASH.replace("@CASES@", "\n".join(cases)).replace("@COMMANDS@", names)


def zsh_flag(name: str, flag: Flag) -> str:
    text = re.sub(r"[][\\]", r"\\\g<0>", flag.text)
    if not flag.value:
        return quote(f"{name}[{text}]")
    action = {"FILE": "_files", "DIR": "_files -/"}.get(flag.value, " ")
    if flag.choices:
        action = f"({' '.join(flag.choices)})"
    joint = "=" if name == flag.long else "+"
    return quote(f"*{name}{joint}[{text}]:{flag.value.replace(':', ' ')}:{action}")


def zsh_case(command: Command) -> str:
    words = [zsh_flag(name, flag) for flag in command.flags for name in flag.names]
    words.append("'(-)*:::command:_normal'" if command.runs_a_program else "'*:file:_files'")
    return f"{command.name})\n    _arguments -S \\\n        " + " \\\n        ".join(words) + " ;;"


def zsh(usage: Usage) -> str:
    commands = " ".join(quote(f"{command.name}:{command.summary}") for command in usage.commands)
    lines = ["#compdef gpufault", f"local -a commands=({commands})"]
    lines += ["if ((CURRENT == 2)); then", "    _describe command commands", "    return", "fi"]
    lines += ["shift words", "((CURRENT--))", "case $words[1] in"]
    return "\n".join([*lines, *map(zsh_case, usage.commands), "esac", ""])


def fish_flag(command: Command, flag: Flag) -> str:
    condition = (
        f"__fish_seen_subcommand_from {command.name}; and not contains -- -- (commandline -o)"
    )
    words = ["complete -c gpufault -n", quote(condition), "-l", flag.long[2:]]
    if flag.short:
        words += ["-s", flag.short[1:]]
    if flag.value:
        words.append("-r" if flag.value in {"FILE", "DIR"} else "-x")
    if flag.choices:
        words += ["-a", quote(" ".join(flag.choices))]
    return " ".join([*words, "-d", quote(flag.text)])


def fish(usage: Usage) -> str:
    lines = []
    for command in usage.commands:
        offer = f"-a {command.name} -d {quote(command.summary)}"
        lines.append(f"complete -c gpufault -n __fish_use_subcommand -f {offer}")
        lines += [fish_flag(command, flag) for flag in command.flags]
    return "\n".join(lines) + "\n"
