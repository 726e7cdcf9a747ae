"""Each instruction gives a GPU's results: bit for bit, or within the error that PTX documents."""

import math
import struct
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parent))
from instructions import SAMPLE, all_forms
from operands import operands

HERE = Path(__file__).parent
FORMS = list(all_forms())


def summaries(text):
    return dict(line.split(" ", 1) for line in text.splitlines() if not line.startswith("#"))


RECORDED = summaries((HERE / "recorded.txt").read_text())


@pytest.fixture(scope="module", params=["", "-AVX512F", "-AVX2"], ids=["widest", "avx2", "plain"])
def answers(product, request):
    env = {"GLIBC_TUNABLES": f"glibc.cpu.hwcaps={request.param}"}
    script = [sys.executable, "-B", HERE / "instructions.py"]
    result = product.gpufault("run", "--device", "sim", "--", *script, env=env)
    assert result.returncode == 0, result.stderr
    assert "nothing computed" not in result.stderr
    return summaries(result.stdout)


def value(kind, bits):
    letter = {"f16": "e", "f64": "d"}.get(kind, "f")
    return struct.unpack_from(letter, struct.pack("Q", bits << (16 if kind == "bf16" else 0)))[0]


def documented_error(form, operand):
    """The greatest relative and absolute errors."""
    opcode = form.name.partition(".")[0]
    if opcode in ("sin", "cos"):
        if math.isfinite(operand) and abs(operand) > 100 * math.pi:
            return 0, 2
        return 0, 2**-20.5 if abs(operand) <= 2 * math.pi else 2**-14.7
    if form.result in ("f16", "bf16"):
        return (2**-9.9, 2**-24) if form.result == "f16" else (2**-7, 0)
    if form.result == "f64":
        return 2**-19 if "ftz" in form.name else 2**-51, 0
    return 2**-11 if opcode == "tanh" else 2**-22, 2**-22 if opcode == "lg2" else 2**-148


def test_exact_instructions_give_the_recorded_bits(answers):
    exact = [form.name for form in FORMS if not form.is_approximate]
    assert len(exact) > 1000
    assert [name for name in exact if answers[name] != RECORDED[name]] == []


def test_approximate_instructions_keep_within_their_error(answers):
    wrong = []
    for form in filter(lambda form: form.is_approximate, FORMS):
        columns = zip(SAMPLE, answers[form.name].split(), RECORDED[form.name].split(), strict=True)
        for row, *results in columns:
            operand = value(form.kinds[0], operands(form.kinds)[row][0])
            ours, theirs = (value(form.result, int(bits, 16)) for bits in results)
            relative, absolute = documented_error(form, operand)
            is_close = math.isclose(ours, theirs, rel_tol=relative, abs_tol=absolute)
            if not is_close and not (math.isnan(ours) and math.isnan(theirs)):
                wrong.append((form.name, operand, ours, theirs))
    assert wrong == []
