"""Reads the commands and flags of gpufault from its --help."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

FLAG_LINE = re.compile(r"  (?:(-\w), )?(--[\w-]+)(?:=(\S+))? +(.*)")


@dataclass(frozen=True)
class Flag:
    short: str
    long: str
    value: str
    text: str

    @property
    def names(self) -> list[str]:
        return [name for name in (self.short, self.long) if name]

    @property
    def choices(self) -> list[str]:
        """The values of a flag whose text lists them, as in "...: auto, always or never"."""
        listed = re.search(
            r": ((?:[\w:-]+, )*[\w:-]+ or [\w:-]+)", re.sub(r" \(.*?\)", "", self.text)
        )
        words = re.split(", | or ", listed[1]) if listed else []
        return [word for word in words if word.islower()]


@dataclass(frozen=True)
class Command:
    name: str
    summary: str
    operands: str
    flags: list[Flag]
    description: str

    @property
    def runs_a_program(self) -> bool:
        return "COMMAND" in self.operands or "PROGRAM" in self.operands


@dataclass(frozen=True)
class Usage:
    version: str
    summary: str
    commands: list[Command]


def ask(program: Path, *words: str) -> str:
    environment = os.environ | {"LC_ALL": "C.UTF-8"}
    return subprocess.check_output([program, *words], env=environment, encoding="utf-8")


def read_command(program: Path, name: str) -> Command:
    synopsis, summary, *paragraphs = ask(program, name, "--help-all").strip().split("\n\n")
    lists = [text for text in paragraphs if re.match(r".*:\n  -", text)]
    lines = [line for text in lists for line in text.splitlines()[1:]]
    flags = [Flag(*match.groups("")) for line in lines if (match := FLAG_LINE.fullmatch(line))]
    if len(flags) != len(lines):
        raise ValueError(f"a flag of 'gpufault {name} --help' is not in the usual form")
    return Command(
        name=name,
        summary=summary,
        operands=synopsis.partition("]")[2].strip(),
        flags=[flag for flag in flags if not flag.long.startswith("--help")],
        description="\n\n".join(text for text in paragraphs if text not in lists),
    )


def read_usage(program: Path) -> Usage:
    paragraphs = ask(program, "--help").split("\n\n")
    listing = next(text for text in paragraphs if text.startswith("Commands:"))
    commands = [read_command(program, line.split()[0]) for line in listing.splitlines()[1:]]
    return Usage(ask(program, "--version").strip(), paragraphs[1], commands)
