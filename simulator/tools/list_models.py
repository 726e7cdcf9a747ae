#!/usr/bin/env python3
"""Writes the [model] sections of catalog/traits/simulator_*.ini as C lists."""

from collections.abc import Iterable, Iterator

from generate import write_lists
from model import Catalog, Function


def takes_handle(catalog: Catalog, function: Function) -> bool:
    values = (each for each in function.symbols[0].parameters[:1] if each.kind == "integer")
    kinds = map(catalog.resource_of_type, values)
    return any(kind in ("handle", "plan") for kind in kinds)


def model_list(catalog: Catalog) -> Iterator[str]:
    for name, model in catalog.sections("model").items():
        flags = " | ".join(flag.upper() for flag in model.get("flags", "").split())
        yield f"MODEL({name}, {flags or 0})"


def function_list(catalog: Catalog) -> Iterator[str]:
    models = catalog.sections("model")
    unused = set(models)
    for function in catalog.functions.values():
        function.traits.add("takes_handle" if takes_handle(catalog, function) else "no_handle")
        name = next(name for name, model in models.items() if function.is_in(model["functions"]))
        unused.discard(name)
        yield f"FUNCTION({function.name}, {name})"
    if unused:
        raise SystemExit(f"no function has the model {', '.join(sorted(unused))}")


def driver_entries(catalog: Catalog) -> list[str]:
    functions = (each for each in catalog.functions.values() if each.library.name == "driver")
    return sorted({f"ENTRY({symbol.name})" for each in functions for symbol in each.symbols})


def lists(catalog: Catalog) -> dict[str, Iterable[str]]:
    return {
        "simulator_models.def": model_list(catalog),
        "simulator_functions.def": function_list(catalog),
        "simulator_driver_entries.def": driver_entries(catalog),
    }


if __name__ == "__main__":
    write_lists(lists)
