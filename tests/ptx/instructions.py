"""Runs the instructions of forms.txt on the device of this process, and prints the answers.

    python3 instructions.py > recorded.txt     records them, on a GPU
    python3 instructions.py add.rz.f32         shows one form's operands and results in full

An exact instruction is recorded as a checksum of its results, and an approximate one as a sample.
"""

import functools
import itertools
import re
import struct
import sys
import zlib
from dataclasses import dataclass
from pathlib import Path

from driver import Device
from operands import COUNT, FLOATS, operands, width

THREADS = 128
SAMPLE = [*range(32), *range(32, COUNT, 11)]
TYPE = r"\.(pred|[bsuf]\d+(?:x2)?|bf16(?:x2)?|tf32|e\dm\dx2)\b"
FOLD = "mad.lo.u32 x, w, 3, x; mad.lo.u32 y, x, 5, y; mad.lo.u32 r, y, 7, z;"
KERNEL = """
.visible .entry test(.param .u64 inputs, .param .u64 outputs)
{{
    .shared .align 16 .b8 shared[2048];
    .local .align 16 .b8 l[16];
    .reg .pred p, q;
    .reg .b32 w, x, y, z, s;
    .reg .b64 m, out;
    mov.u32 x, %tid.x; mov.u32 y, %ctaid.x; mad.lo.u32 y, y, 128, x;
    mov.u32 s, shared; mad.lo.u32 s, x, 16, s;
    ld.param.u64 m, [inputs]; mad.wide.u32 m, y, 32, m;
    ld.param.u64 out, [outputs]; mad.wide.u32 out, y, 8, out;
    {loads}
    mov.b32 y, 0; mov.b32 z, 0; mov.b32 x, 0;
    {code}
    {store}
}}
"""


def bits_of(kind):
    return f"b{width(kind)}"


def register(name, kind):
    return f".reg .{'pred' if kind == 'pred' else f'b{max(width(kind), 16)}'} {name};"


@dataclass
class Form:
    name: str
    result: str
    kinds: tuple
    code: str

    @property
    def is_approximate(self):
        return ".approx" in self.name or ".full" in self.name

    def kernel(self):
        loads = [register("r", self.result)]
        for place, (name, kind) in enumerate(zip("abcd", self.kinds, strict=False)):
            target = "x" if kind == "pred" else name
            loads += [register(name, kind), f"ld.global.{bits_of(kind)} {target}, [m+{8 * place}];"]
            loads += [f"setp.ne.u32 {name}, x, 0;"] * (kind == "pred")
        store = f"st.global.{bits_of(self.result)} [out], r;"
        if self.result == "pred":
            store = "@r st.global.b32 [out], 1;"
        return KERNEL.format(loads=" ".join(loads), code=self.code, store=store)

    def run(self, device):
        data = device.run(self.kernel(), packed(self.kinds), 8 * COUNT, COUNT // THREADS, THREADS)
        return struct.unpack(f"<{COUNT}Q", data)

    def settled(self, results):
        """Which NaN an operation on doubles gives is not specified, so all count as one."""
        if self.result not in FLOATS or "f64" not in (self.result, *self.kinds):
            return results
        exponent, fraction = FLOATS[self.result]
        sign = 1 << exponent + fraction
        return [sign - 1 if bits % sign > sign - (1 << fraction) else bits for bits in results]

    def summary(self, results):
        results = self.settled(results)
        if self.is_approximate:
            return " ".join(f"{results[row]:x}" for row in SAMPLE)
        return f"{zlib.crc32(struct.pack(f'<{COUNT}Q', *results)):08x}"


@functools.cache
def packed(kinds):
    return b"".join(struct.pack("<4Q", *(row + [0] * 3)[:4]) for row in operands(kinds))


def expanded(pattern):
    parts = [part.split(",") for part in re.split("[<>]", pattern)]
    return map("".join, itertools.product(*parts))


def form_of(name, signature, code):
    instruction, _, variant = name.partition("#")
    before, last = ["", "", *re.findall(TYPE, instruction)][-2:]
    wide = re.sub(r"\d+", lambda bits: str(2 * int(bits[0])), last)
    result, *kinds = ({"T": last, "S": before, "W": wide}.get(word, word) for word in signature)
    code = code or f"$ {', '.join('rabcd'[: len(signature)])};"
    words = {"$": instruction, "#": variant, "FOLD": FOLD, ".T": f".{last}"}
    for word, text in (words | {".B": f".{bits_of(result)}"}).items():
        code = code.replace(word, text)
    return Form(name, result, tuple(kinds), code)


def all_forms():
    for line in Path(__file__).with_name("forms.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            head, _, code = line.partition(" : ")
            pattern, *signature = head.split()
            yield from (form_of(name, signature, code) for name in expanded(pattern))


def main(wanted):
    device = Device()
    for form in all_forms():
        if not wanted:
            print(form.name, form.summary(form.run(device)))
        elif form.name in wanted:
            for row, result in zip(operands(form.kinds), form.run(device), strict=True):
                print(form.name, *(f"{value:x}" for value in row), "->", f"{result:x}")


if __name__ == "__main__":
    main(sys.argv[1:])
