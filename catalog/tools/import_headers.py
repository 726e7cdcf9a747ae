#!/usr/bin/env python3
"""Rewrites catalog/imported/ from the vendor's headers and libraries. Needs libclang."""

import argparse
import re
import subprocess
from collections.abc import Iterator
from configparser import SectionProxy
from functools import cache
from pathlib import Path

from clang.cindex import Cursor, CursorKind, Index, Type, TypeKind
from records import CATALOG, Parameter, Symbol, matches, read_ini, write_rows

FLOATS = (TypeKind.FLOAT, TypeKind.DOUBLE)
ARRAYS = (TypeKind.CONSTANTARRAY, TypeKind.INCOMPLETEARRAY)


def tool_output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def exported_names(toolkit: Path, library: SectionProxy) -> set[str]:
    folders = (toolkit / "lib", toolkit / "lib/stubs")
    for folder in folders:
        files = [file for start in library["files"].split() for file in folder.glob(f"{start}*")]
        if files:
            return set(re.findall(r" [TW] (\w+)", tool_output("nm", "-D", *files)))
    return set()


def declarations(toolkit: Path, library: SectionProxy, variant: str = "") -> list[Cursor]:
    """Parses the library's headers as C++, because some functions are declared only there."""
    includes = "".join(f"#include <{header}>\n" for header in library["headers"].split())
    flags = [
        "-xc++",
        "-std=c++17",
        "-fparse-all-comments",
        f"-I{toolkit}/include",
        f"-I{toolkit}/include/cccl",
        f"-I{CATALOG}/tools",
        "-isystem" + tool_output("clang-22", "-print-resource-dir").strip() + "/include",
        *([f"-D{variant}"] if variant else []),
    ]
    source = "#include <vdpau/vdpau.h>\n" + includes
    unit = Index.create().parse("all.cpp", flags, [("all.cpp", source)])
    for diagnostic in unit.diagnostics:
        if diagnostic.severity >= diagnostic.Fatal:
            raise SystemExit(f"{library.name}: {diagnostic}")
    return list(top_level(unit.cursor))


def top_level(scope: Cursor) -> Iterator[Cursor]:
    for child in scope.get_children():
        if child.kind in (CursorKind.LINKAGE_SPEC, CursorKind.UNEXPOSED_DECL):
            yield from top_level(child)
        else:
            yield child


def find_type(cursors: list[Cursor], name: str) -> Type:
    for cursor in cursors:
        if cursor.spelling == name and cursor.kind.is_declaration() and cursor.is_definition():
            return cursor.type.get_canonical()
    raise LookupError(name)


def enumerators(enum: Type) -> dict[str, int]:
    return {
        child.spelling: child.enum_value
        for child in enum.get_declaration().get_children()
        if child.kind == CursorKind.ENUM_CONSTANT_DECL
    }


def describe(argument: Cursor) -> Parameter:
    declared, actual = argument.type, argument.type.get_canonical()
    name, spelling = (
        argument.spelling,
        re.sub(r"\s*__restrict|\b(struct|enum) ", "", declared.spelling),
    )
    if actual.kind == TypeKind.POINTER or actual.kind in ARRAYS:
        pointee = actual.element_type if actual.kind in ARRAYS else actual.get_pointee()
        is_function = pointee.kind == TypeKind.FUNCTIONPROTO
        if not is_function and not re.search(r"[*\[]", spelling):
            return Parameter(name, spelling, "integer", 8, 0)
        is_const_array = actual.kind in ARRAYS and actual.is_const_qualified()
        is_input = is_function or pointee.is_const_qualified() or is_const_array
        size = 0 if is_function else max(pointee.get_size(), 0)
        return Parameter(name, spelling, "input" if is_input else "output", 8, size)
    kind = "float" if actual.kind in FLOATS else "integer"
    if actual.kind == TypeKind.RECORD:
        floats = all(field.type.get_canonical().kind in FLOATS for field in actual.get_fields())
        kind = "float_struct" if floats else "struct"
    return Parameter(name, spelling, kind, actual.get_size(), 0)


@cache
def header_text(path: str) -> str:
    return Path(path).read_text(encoding="latin-1")


def comment_of(function: Cursor) -> str:
    """libclang loses a comment that a preprocessor line follows."""
    before = header_text(function.location.file.name)[: function.extent.start.offset]
    start, end = before.rfind("/**"), before.rfind("*/")
    between = re.sub(r"^\s*#.*", "", before[end + 2 :], flags=re.M)
    return function.raw_comment or (
        before[start:end] if 0 <= start < end and ";" not in between else ""
    )


def documented_errors(function: Cursor, statuses: dict[str, int]) -> list[int]:
    returns = re.search(r"[\\@]ret(?:urn|val)(.*?)(\\sa|\\note|$)", comment_of(function), re.DOTALL)
    words = re.findall(r"\w+", returns[1]) if returns else []
    return list(dict.fromkeys(statuses[word] for word in words if statuses.get(word)))


def read_symbols(
    toolkit: Path, library: SectionProxy, version: int, left_out: set[str]
) -> Iterator[Symbol]:
    exported = exported_names(toolkit, library)
    seen: set[str] = set()
    for variant in ["", *library.get("variants", "").split()]:
        cursors = declarations(toolkit, library, variant)
        status_type = find_type(cursors, library["status_type"])
        statuses = enumerators(status_type)
        for function in cursors:
            name = function.spelling
            if (
                function.kind != CursorKind.FUNCTION_DECL
                or name in seen
                or matches(library.get("skip", ""), name)
            ):
                continue
            # No package has the driver, so its headers say what it exports.
            if name not in exported and not (
                library.name == "driver" and re.match("cu[A-Z]", name)
            ):
                continue
            # A C++ overload that wraps the entry point has the same name, and a body.
            if function.is_definition():
                continue
            returns_status = function.result_type.get_canonical() == status_type
            if returns_status or matches(library.get("others", ""), function.spelling):
                seen.add(name)
                errors = documented_errors(function, statuses)
                parameters = tuple(map(describe, function.get_arguments()))
                yield Symbol(name, [version], returns_status, errors, parameters)
            else:
                left_out.add(name)


def signature(symbol: Symbol) -> list[tuple[str, int, int]]:
    return [(each.kind, each.size, each.pointee_size) for each in symbol.parameters]


def add_form(forms: list[Symbol], symbol: Symbol) -> None:
    """Within a major version the oldest signature stands, since structs only grow."""
    (version,) = symbol.versions
    known = next((form for form in forms if version in form.versions), None)
    if known:
        known.documented_errors = symbol.documented_errors or known.documented_errors
    elif forms and signature(forms[0]) == signature(symbol):
        forms[0].versions.append(version)
    else:
        forms.append(symbol)


def import_library(toolkits: list[tuple[int, Path]], library: SectionProxy) -> set[str]:
    """Returns the functions that are left out because they give no status."""
    symbols: dict[str, list[Symbol]] = {}
    statuses: dict[str, int] = {}
    left_out: set[str] = set()
    for version, toolkit in toolkits:
        for symbol in read_symbols(toolkit, library, version, left_out):
            add_form(symbols.setdefault(symbol.name, []), symbol)
        found = enumerators(find_type(declarations(toolkit, library), library["status_type"]))
        statuses = statuses | found | statuses
    heading = ["symbol", "cuda", "returns", "documented errors", "name|type|kind|size|pointee size"]
    rows = (symbol.encode() for name in sorted(symbols) for symbol in symbols[name])
    write_rows(f"{library.name}.symbols.tsv", heading, rows)
    named = ((name, code) for name, code in statuses.items() if not name.endswith("NumResults"))
    write_rows(f"{library.name}.statuses.tsv", ["status", "code"], named)
    print(f"{library.name}: {len(symbols)} symbols, {len(statuses)} statuses")
    return left_out - set(symbols)


def read_layouts(toolkit: Path, library: SectionProxy) -> Iterator[tuple[str, int]]:
    wanted = read_ini(CATALOG / "traits/layouts.ini")
    structs = wanted["structs"].get(library.name, "").split()
    enums = wanted["enums"].get(library.name, "").split()
    cursors = declarations(toolkit, library) if structs or enums else []
    known = {cursor.spelling for cursor in cursors}
    for name in filter(known.__contains__, structs):
        struct = find_type(cursors, name)
        yield f"SIZE_{name}", struct.get_size()
        for field in struct.get_fields():
            if field.spelling.isidentifier():
                yield f"OFFSET_{name}_{field.spelling}", field.get_field_offsetof() // 8
    for name in filter(known.__contains__, enums):
        for enumerator, value in enumerators(find_type(cursors, name)).items():
            yield f"VALUE_{enumerator}", value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cuda12", type=Path, help="folder with include/ and lib/ of CUDA 12")
    parser.add_argument(
        "cuda13", type=Path, nargs="+", help="releases of CUDA 13 with NCCL and cuDNN, oldest first"
    )
    parser.add_argument("--layouts-only", action="store_true", help="rewrite only layouts.tsv")
    arguments = parser.parse_args()

    layouts: dict[str, dict[int, int]] = {}
    left_out: set[str] = set()
    libraries = read_ini(CATALOG / "libraries.ini")
    for library in map(libraries.__getitem__, libraries.sections()):
        given = [*((13, path) for path in arguments.cuda13), (12, arguments.cuda12)]
        toolkits = [
            (number, path)
            for number, path in given
            if (path / "include" / library["headers"].split()[0]).exists()
        ]
        if not arguments.layouts_only:
            left_out |= import_library(toolkits, library)
        for version, toolkit in toolkits:
            for name, value in read_layouts(toolkit, library):
                layouts.setdefault(name, {}).setdefault(version, value)
    if left_out:
        write_rows(
            "left_out.tsv", ["function that gives no status"], ([name] for name in sorted(left_out))
        )
    rows = ([name, values.get(12, -1), values.get(13, -1)] for name, values in layouts.items())
    write_rows("layouts.tsv", ["name", "cuda 12", "cuda 13"], rows)


if __name__ == "__main__":
    main()
