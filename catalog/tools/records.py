"""The records under imported/, and how they are read and written."""

import configparser
import csv
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import translate
from functools import cache
from pathlib import Path

CATALOG = Path(__file__).resolve().parent.parent
IMPORTED = CATALOG / "imported"


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    kind: str  # integer, float, struct, float_struct, input or output
    size: int
    pointee_size: int

    def encode(self) -> str:
        return f"{self.name}|{self.type}|{self.kind}|{self.size}|{self.pointee_size}"

    @staticmethod
    def decode(text: str) -> "Parameter":
        name, spelling, kind, size, pointee_size = text.split("|")
        return Parameter(name, spelling, kind, int(size), int(pointee_size))


@dataclass
class Symbol:
    name: str
    versions: list[int]
    returns_status: bool
    documented_errors: list[int]
    parameters: tuple[Parameter, ...]

    def encode(self) -> list[str]:
        return [
            self.name,
            ",".join(map(str, self.versions)),
            "status" if self.returns_status else "other",
            ",".join(map(str, self.documented_errors)) or "-",
            *(parameter.encode() for parameter in self.parameters),
        ]

    @staticmethod
    def decode(row: Sequence[str]) -> "Symbol":
        name, versions, returns, errors, *parameters = row
        return Symbol(
            name,
            [int(version) for version in versions.split(",")],
            returns == "status",
            [int(code) for code in errors.split(",") if code != "-"],
            tuple(map(Parameter.decode, parameters)),
        )


def read_ini(*paths: Path) -> configparser.ConfigParser:
    parser = configparser.ConfigParser(interpolation=None, delimiters=("=",))
    parser.optionxform = str  # type: ignore[assignment,method-assign]
    parser.read(paths, encoding="utf-8")
    return parser


def read_rows(name: str) -> list[list[str]]:
    with (IMPORTED / name).open(encoding="utf-8", newline="") as stream:
        return list(csv.reader(stream, delimiter="\t"))[1:]


def write_rows(name: str, heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with (IMPORTED / name).open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, delimiter="\t", lineterminator="\n").writerows([heading, *rows])


@cache
def compile_globs(globs: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    wanted = [translate(glob) for glob in globs.split() if glob[0] != "!"]
    unwanted = [translate(glob[1:]) for glob in globs.split() if glob[0] == "!"]
    return re.compile("|".join(wanted) or "$^"), re.compile("|".join(unwanted) or "$^")


def matches(globs: str, *names: str) -> bool:
    """Whether a name matches one of the globs, and none matches a glob that starts with '!'."""
    wanted, unwanted = compile_globs(globs)
    return any(map(wanted.match, names)) and not any(map(unwanted.match, names))
