"""Audits of catalog/traits, which fail when an import brings a function that they do not cover."""

import re
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[2] / "catalog/tools"))
from model import Catalog, base_type
from records import compile_globs

UNDOING = re.compile(
    "destroy|free|release|unmap|unregister|deregister|close|unbind|unload|pop(?!ulate)|disable"
    "|finalize|revoke|abort|reset|detach|shutdown|exit|disconnect|delete|remove|clear|unlock",
    re.IGNORECASE,
)
DOES_MORE_THAN_UNDO = {
    "builds or edits a graph": "cu*GraphDestroyNode cu*MemFreeNode* cu*GraphRemoveDependencies",
    "completes a descriptor": "cudnnBackendFinalize",
    "changes a setting": "*LoggerForceDisable *DisableFallback cufftResetPlanProperty",
    "loads new values": "cusolverRf*ResetValues*",
    "is a hint": "cu*CtxResetPersistingL2Cache",
    "lets a process go on": "cuCheckpointProcessUnlock",
    "is never faulted": "__cudaUnregisterFatBinary",
}


@pytest.fixture(scope="module")
def catalog():
    return Catalog()


def names(catalog, globs):
    return {name for name, function in catalog.functions.items() if function.is_in(globs)}


def test_every_call_that_undoes_something_cleans_up_or_has_a_reason(catalog):
    undoing = set(filter(UNDOING.search, catalog.functions))
    excused = names(catalog, " ".join(DOES_MORE_THAN_UNDO.values()))
    assert names(catalog, "+cleans_up") == undoing - excused


def test_every_likeliest_error_is_documented_or_has_a_reason(catalog):
    sections = catalog.sections("errors")
    reasons = {
        function.section_in(sections).get("undocumented", function.name)
        for function in catalog.functions.values()
        if function.documented_errors() and function.errors[0] not in function.documented_errors()
    }
    assert reasons == {each["undocumented"] for each in sections.values() if "undocumented" in each}


@pytest.mark.parametrize(
    ("name", "code"),
    [("cudaMalloc", 2), ("cudaMemcpyAsync", 21), ("cublasLtMatmul", 13), ("cudnnAddTensor", 2000)],
)
def test_errors_are_imported_from_return_and_retval_and_before_an_if(catalog, name, code):
    assert code in catalog.functions[name].documented_errors()


def test_every_nccl_call_with_a_stream_is_needed(catalog):
    for name in names(catalog, "@nccl:*"):
        function = catalog.functions[name]
        if "cudaStream_t" in map(base_type, function.symbols[0].parameters):
            assert "needed" in function.traits, name
            assert "collective" in function.traits or "Signal" in name, name


def test_no_call_both_cleans_up_and_is_needed(catalog):
    assert not names(catalog, "+cleans_up") & names(catalog, "+needed")


@pytest.mark.parametrize(
    ("name", "expected", "full_device"),
    [
        ("cudaDeviceEnablePeerAccess", 704, 2),
        ("cuCtxDisablePeerAccess", 705, 2),
        ("cudaGraphExecUpdate", 910, 2),
        ("cuMemHostRegister", 712, 2),
        ("cublasLtMatmulAlgoGetHeuristic", 15, 3),
        ("cudnnBackendFinalize", 3000, 4004),
        ("cufftPlan1d", 0, 5),
        ("cusolverDnCreate", 0, 7),
    ],
)
def test_special_statuses(catalog, name, expected, full_device):
    function = catalog.functions[name]
    assert (function.expected, function.full_device) == (expected, full_device)


def test_every_glob_names_a_function(catalog):
    for kind in ("trait", "errors", "expected", "full_device", "lost", "resource"):
        for section in catalog.sections(kind).values():
            text = " ".join(
                section.get(key, "") for key in ("functions", "acquired_by", "released_by")
            )
            for glob in (word for word in text.split() if word[0] not in "!+@"):
                assert any(map(compile_globs(glob)[0].match, catalog.functions)), glob
