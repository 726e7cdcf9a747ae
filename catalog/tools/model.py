"""Joins the imported records with the traits into one model of the catalog."""

import re
from configparser import SectionProxy
from dataclasses import dataclass, field

from records import CATALOG, Parameter, Symbol, matches, read_ini, read_rows

STATUS_KEYS = ("oom", "fatal", "unsupported", "bad_value", "bad_handle", "pending")
SPECIAL_CODES = {"none": 0, "sticky": -1}
MAX_LIKELY_ERRORS = 12


@dataclass
class Library:
    name: str
    settings: SectionProxy
    statuses: dict[str, int]

    def codes(self, word: str) -> list[int]:
        """The codes that a status name or a key of libraries.ini stands for here."""
        if word in SPECIAL_CODES:
            return [SPECIAL_CODES[word]]
        if word in STATUS_KEYS:
            return [self.statuses[name] for name in self.settings.get(word, "").split()]
        return [self.statuses[word]] if word in self.statuses else []

    def codes_of(self, words: str) -> list[int]:
        return [code for word in words.split() for code in self.codes(word)]

    def is_sticky(self, code: int) -> bool:
        return str(code) in self.settings.get("sticky", "").split()


@dataclass
class Function:
    name: str
    library: Library
    symbols: list[Symbol] = field(default_factory=list)
    traits: set[str] = field(default_factory=set)
    acquires: str = "none"
    releases: str = "none"
    errors: list[int] = field(default_factory=list)
    when_lost: int = 0
    expected: int = 0
    full_device: int = 0

    def is_in(self, globs: str) -> bool:
        """A glob matches the name, @library:name or +trait."""
        return matches(globs, self.name, f"@{self.library.name}:{self.name}", *self.tags())

    def section_in(self, sections: dict[str, dict[str, str]]) -> dict[str, str]:
        return next(each for each in sections.values() if self.is_in(each["functions"]))

    def codes_from(self, sections: dict[str, dict[str, str]]) -> list[int]:
        """The statuses of the first section that names this function."""
        return self.library.codes_of(self.section_in(sections)["statuses"])

    def documented_errors(self) -> list[int]:
        codes = (code for symbol in self.symbols for code in symbol.documented_errors)
        return [code for code in dict.fromkeys(codes) if code not in self.library.codes("pending")]

    def tags(self) -> list[str]:
        return [f"+{trait}" for trait in self.traits]


def function_name(symbol: str) -> str:
    return re.sub(r"(_v\d+|_64|_ptsz|_ptds|_internal)+$", "", symbol)


def base_type(parameter: Parameter) -> str:
    return re.sub(r"\bconst\b|[ *]|\[.*", "", parameter.type)


class Catalog:
    def __init__(self) -> None:
        self.data = read_ini(*sorted((CATALOG / "traits").glob("*.ini")))
        self.traits = self.sections("trait")
        self.resources = self.sections("resource")
        self.roles = self.sections("role")
        self.libraries: list[Library] = []
        self.functions: dict[str, Function] = {}
        settings = read_ini(CATALOG / "libraries.ini")
        for name in settings.sections():
            self.add_library(settings[name])
        errors, lost, expected, full = map(
            self.sections, ("errors", "lost", "expected", "full_device")
        )
        for function in self.functions.values():
            self.apply_resources(function)
            self.apply_traits(function)
            self.apply_errors(function, errors)
            function.when_lost = function.codes_from(lost)[0]
            function.expected = function.codes_from(expected)[0]
            function.full_device = function.codes_from(full)[0]

    def sections(self, kind: str) -> dict[str, dict[str, str]]:
        prefix = kind + " "
        names = (name for name in self.data.sections() if name.startswith(prefix))
        return {name.removeprefix(prefix): dict(self.data[name]) for name in names}

    def add_library(self, settings: SectionProxy) -> None:
        statuses = {name: int(code) for name, code in read_rows(f"{settings.name}.statuses.tsv")}
        library = Library(settings.name, settings, statuses)
        self.libraries.append(library)
        for symbol in map(Symbol.decode, read_rows(f"{library.name}.symbols.tsv")):
            name = function_name(symbol.name)
            self.functions.setdefault(name, Function(name, library)).symbols.append(symbol)

    def apply_resources(self, function: Function) -> None:
        for name, resource in self.resources.items():
            if function.is_in(resource["acquired_by"]):
                function.acquires = name
                function.traits.update(resource.get("class", "").split())
            if function.is_in(resource.get("borrowed_by", "")):
                function.acquires = name
            if function.is_in(resource["released_by"]):
                function.releases = name
                function.traits.update(["release"] if "class" in resource else [])

    def apply_traits(self, function: Function) -> None:
        for name, trait in self.traits.items():
            if function.is_in(trait.get("functions", "")):
                function.traits.add(name)
        symbol = function.symbols[0]
        if not symbol.returns_status:
            function.traits.add("no_status")
        if {"size", "extent"} & set(self.parameter_roles(function, symbol)):
            function.traits.add("sized")

    def apply_errors(self, function: Function, sections: dict[str, dict[str, str]]) -> None:
        usual, documented = function.codes_from(sections), function.documented_errors()
        codes = usual + documented
        if "undocumented" not in function.section_in(sections):
            general = function.library.codes_of(self.data["general_errors"]["statuses"])
            likeliest = [code for code in usual if code in documented]
            likeliest += [code for code in documented if code not in general]
            likeliest += [code for code in general if code in documented]
            codes = likeliest[:1] + codes
        function.errors = list(dict.fromkeys(codes))[:MAX_LIKELY_ERRORS]

    def resource_of_type(self, parameter: Parameter) -> str:
        for name, resource in self.resources.items():
            if matches(resource.get("types", ""), base_type(parameter)):
                return name
        return "none"

    def resource_index(self, symbol: Symbol, resource: str, acquired: bool) -> int:
        """Which parameter holds the resource that the symbol acquires or releases."""
        has_type = "types" in self.resources[resource]
        for index, parameter in enumerate(symbol.parameters):
            if not has_type and acquired and parameter.type.endswith("**"):
                return index
            if not acquired and parameter.name == self.resources[resource].get(
                "released_parameter"
            ):
                return index
            is_of_type = has_type and self.resource_of_type(parameter) == resource
            if is_of_type and (parameter.kind == "output" or not acquired):
                return index
        if has_type:
            raise ValueError(f"{symbol.name} has no parameter that is a {resource}")
        return 0

    def pointee_size(self, function: Function, parameter: Parameter, role: str) -> int:
        """A resource with no type of its own is an address, whatever lies there."""
        is_address = role == "released" and "types" not in self.resources[function.releases]
        return 0 if is_address else parameter.pointee_size

    def parameter_roles(self, function: Function, symbol: Symbol) -> list[str]:
        roles = ["none"] * len(symbol.parameters)
        for name, role in self.roles.items():
            for index, parameter in enumerate(symbol.parameters):
                if matches(role["parameters"], f"{function.name}.{parameter.name}"):
                    roles[index] = name
        if function.acquires != "none":
            roles[self.resource_index(symbol, function.acquires, acquired=True)] = "acquired"
        if function.releases != "none":
            roles[self.resource_index(symbol, function.releases, acquired=False)] = "released"
        return roles
