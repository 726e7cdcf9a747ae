"""JUnit and SARIF against their published schemas, which ./get-schemas fetches."""

import json
import subprocess

import jsonschema
import pytest


@pytest.fixture
def schemas(product):
    folder = product.build / "schemas"
    if not folder.is_dir():
        pytest.skip(f"run tests/report/get-schemas {product.build}")
    return folder


@pytest.fixture(params=["sample", "awkward", "accepted", "empty", "bare"])
def words(request, sweep, awkward_sweep, samples):
    finding = {"kind": "leak", "message": "", "locations": [{"message": "here"}]}
    bare_trial = {"function": "f", "spec": "f", "verdict": "hung", "findings": [finding]}
    return {
        "sample": [sweep, "--strict"],
        "awkward": [awkward_sweep],
        "accepted": [sweep, "--accepted", samples / "accepted-1.json"],
        "empty": [sweep | {"trials": [], "partial": True}],
        "bare": [{"schema": 1, "device": "gpu", "trials": [bare_trial]}],
    }[request.param]


def test_sarif_is_valid(report, schemas, words):
    schema = json.loads((schemas / "sarif-2.1.0.json").read_text())
    document = json.loads(report(*words, "--sarif", "-").stdout)
    jsonschema.validate(document, schema, format_checker=jsonschema.FormatChecker())


def test_junit_is_valid(report, schemas, words):
    document = report(*words, "--junit", "-").stdout
    command = ["xmllint", "--noout", "--nonet", "--schema", schemas / "junit-10.xsd", "-"]
    result = subprocess.run(command, input=document, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
