#!/usr/bin/env python3
"""Writes the catalog as C lists into a folder of the build tree."""

import argparse
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import abi_x86_64 as abi
from model import STATUS_KEYS, Catalog, Function
from records import Symbol, read_rows


class Texts:
    """All names in one array, so that the tables hold offsets and need no relocation."""

    def __init__(self) -> None:
        self.offsets = {"": 0}
        self.size = 1

    def add(self, text: str) -> int:
        text = " ".join(text.split())
        if text not in self.offsets:
            self.offsets[text] = self.size
            self.size += len(text) + 1
        return self.offsets[text]

    def lines(self) -> list[str]:
        return ["const char catalog_texts[] =", *(f'"{text}\\0"' for text in self.offsets), ";"]


def braces(*values: object) -> str:
    return "{" + ", ".join(map(str, values)) + "}"


def array(declaration: str, rows: Iterable[object]) -> list[str]:
    return [f"const {declaration}[] = {{", *(f"{row}," for row in rows), "};"]


def enum(tag: str, prefix: str, names: Iterable[str], count: str) -> list[str]:
    return [f"enum {tag} {{", *(f"{prefix}{name}," for name in names), count, "};"]


def sorted_symbols(catalog: Catalog) -> list[tuple[Function, Symbol]]:
    pairs = [(each, symbol) for each in catalog.functions.values() for symbol in each.symbols]
    return sorted(pairs, key=lambda pair: pair[1].name)


def ids(catalog: Catalog) -> Iterator[str]:
    symbols = [symbol for _, symbol in sorted_symbols(catalog)]
    stack_words = max(abi.place(symbol.parameters)[1] for symbol in symbols)
    statuses = {name: code for each in catalog.libraries for name, code in each.statuses.items()}
    roles = ["none", "acquired", "released", *catalog.roles]
    yield "#pragma once"
    yield f"#define CALL_REGISTER_WORDS {abi.FIRST_STACK_WORD}"
    yield f"#define CALL_MAX_WORDS {abi.FIRST_STACK_WORD + stack_words}"
    yield "#ifndef __ASSEMBLER__"
    names = (library.name.upper() for library in catalog.libraries)
    yield from enum("library_id", "LIBRARY_", names, "LIBRARY_COUNT")
    yield from enum("function_id", "FN_", catalog.functions, "FUNCTION_COUNT")
    resources = map(str.upper, ["none", *catalog.resources])
    yield from enum("resource_kind", "RESOURCE_", resources, "RESOURCE_COUNT")
    yield from enum("role", "ROLE_", map(str.upper, roles), "ROLE_COUNT")
    yield from enum("", "STATUS_", (f"{name} = {code}" for name, code in statuses.items()), "")
    for bit, trait in enumerate(["no_status", "sized", *catalog.traits]):
        yield f"#define TRAIT_{trait.upper()} (1ULL << {bit})"
    yield f"#define SYMBOL_COUNT {len(symbols)}"
    yield f"#define STATUS_COUNT {sum(len(each.statuses) for each in catalog.libraries)}"
    yield f"#define LEFT_OUT_COUNT {len(read_rows('left_out.tsv'))}"
    yield f"#define ALIAS_COUNT {len(catalog.data['aliases'])}"
    yield f"#define CLASS_COUNT {sum('class' in trait for trait in catalog.traits.values())}"
    yield "#endif"


def library_tables(catalog: Catalog, texts: Texts) -> Iterator[str]:
    libraries: list[str] = []
    statuses: list[str] = []
    for library in catalog.libraries:
        words = (library.name, *(library.settings[key] for key in ("title", "files", "prefix")))
        codes = ((library.codes(key) or [0])[0] for key in STATUS_KEYS)
        libraries.append(
            braces(*map(texts.add, words), *codes, len(statuses), len(library.statuses))
        )
        statuses += (
            braces(texts.add(name), code, len(libraries) - 1, int(library.is_sticky(code)))
            for name, code in library.statuses.items()
        )
    yield from array("struct library catalog_libraries", libraries)
    yield from array("struct status catalog_statuses", statuses)


def function_row(function: Function, texts: Texts) -> str:
    return braces(
        texts.add(function.name),
        "|".join(f"TRAIT_{trait.upper()}" for trait in sorted(function.traits)) or 0,
        f"LIBRARY_{function.library.name.upper()}",
        f"RESOURCE_{function.acquires.upper()}",
        f"RESOURCE_{function.releases.upper()}",
        len(function.errors),
        braces(*function.errors),
        function.when_lost,
        function.expected,
        function.full_device,
    )


def symbol_tables(catalog: Catalog, texts: Texts) -> Iterator[str]:
    symbols: list[str] = []
    parameters: list[str] = []
    for function, symbol in sorted_symbols(catalog):
        places, stack_words = abi.place(symbol.parameters)
        versions = "|".join(f"CUDA_{version}" for version in symbol.versions)
        identity = (texts.add(symbol.name), f"FN_{function.name}", versions)
        symbols.append(braces(*identity, stack_words, len(parameters), len(places)))
        roles = catalog.parameter_roles(function, symbol)
        by_role = {"acquired": function.acquires, "released": function.releases}
        parameters += (
            braces(
                texts.add(parameter.name),
                texts.add(parameter.type),
                parameter.size,
                catalog.pointee_size(function, parameter, role),
                "PARAMETER_" + parameter.kind.removeprefix("float_").upper(),
                word,
                "RESOURCE_" + (by_role.get(role) or catalog.resource_of_type(parameter)).upper(),
                f"ROLE_{role.upper()}",
            )
            for parameter, word, role in zip(symbol.parameters, places, roles, strict=True)
        )
    yield from array("struct symbol catalog_symbols", symbols)
    yield from array("struct parameter catalog_parameters", parameters)


def tables(catalog: Catalog) -> Iterator[str]:
    texts = Texts()
    yield '#include "catalog.h"'
    yield from library_tables(catalog, texts)
    functions = (function_row(function, texts) for function in catalog.functions.values())
    yield from array("struct function catalog_functions", functions)
    yield from symbol_tables(catalog, texts)
    aliases = catalog.data["aliases"].items()
    rows = (braces(texts.add(name), f"FN_{function.strip()}") for name, function in aliases)
    yield from array("struct alias catalog_aliases", rows)
    classes = (
        braces(texts.add(name), texts.add(trait["class"]), f"TRAIT_{name.upper()}")
        for name, trait in catalog.traits.items()
        if "class" in trait
    )
    yield from array("struct function_class catalog_classes", classes)
    names = ["", *(resource["name"] for resource in catalog.resources.values())]
    yield from array("text_id catalog_resource_names", map(texts.add, names))
    left_out = sorted(name for (name,) in read_rows("left_out.tsv"))
    yield from array("text_id catalog_left_out", map(texts.add, left_out))
    vendor_files = texts.add(catalog.data["vendor"]["files"])
    yield f"const text_id catalog_other_vendor_files = {vendor_files};"
    yield from texts.lines()


def status_list(catalog: Catalog) -> Iterator[str]:
    yield "/* library, name, code, is out of memory, has lost the context, is pending */"
    for library in catalog.libraries:
        oom = [] if "oom_is_ambiguous" in library.settings else library.codes("oom")
        for name, code in library.statuses.items():
            flags = (code in oom, library.is_sticky(code), code in library.codes("pending"))
            yield f"STATUS({library.name}, {name}, {code}, {', '.join(str(+f) for f in flags)})"


def symbol_list(catalog: Catalog) -> Iterator[str]:
    libraries = {symbol.name: each.library.name for each, symbol in sorted_symbols(catalog)}
    return (f"SYMBOL({library}, {name})" for name, library in libraries.items())


def layouts() -> Iterator[str]:
    yield '#pragma once\n#include "catalog.h"'
    for name, in_12, in_13 in read_rows("layouts.tsv"):
        if name.startswith("VALUE_"):
            yield f"#define {name} {in_12 if in_13 == '-1' else in_13}"
        else:
            change = int(in_12) - int(in_13)
            yield f"#define {name}(version) ({in_13} + ((version) == CUDA_12) * {change})"


def lists(catalog: Catalog) -> dict[str, Iterable[str]]:
    return {
        "catalog_ids.h": ids(catalog),
        "catalog_layouts.h": layouts(),
        "catalog_statuses.def": status_list(catalog),
        "catalog_symbols.def": symbol_list(catalog),
        "catalog_tables.c": tables(catalog),
    }


def write_lists(make: Callable[[Catalog], dict[str, Iterable[str]]]) -> None:
    """Writes what `make` gives into the folder that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    for name, lines in make(Catalog()).items():
        text = "\n".join([f"/* Generated by {parser.prog}. */", *lines, ""])
        # An unchanged file keeps its time, so that what includes it is not rebuilt.
        if not (folder / name).exists() or (folder / name).read_text() != text:
            (folder / name).write_text(text)


if __name__ == "__main__":
    write_lists(lists)
