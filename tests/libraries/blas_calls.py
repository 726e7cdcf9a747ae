"""Calls every routine of cuBLAS on seeded small integers, and prints a digest of each result.

With --reference it also compares each standard routine with the Fortran interface of that BLAS.
"""

import argparse
import ctypes
import random
import re
import struct
import zlib
from pathlib import Path

CATALOG = Path(__file__).parents[2] / "catalog/imported/cublas.symbols.tsv"
ROUTINE = re.compile(
    r"gemm|g[eb]mv|axpy|copy|swap|dot|scal|nrm2|asum|ama|amin|rot|[sh][yepb]m[vm]|t[rpb][ms][vm]"
    r"|syr|her|[sh]pr|ger|geam|dgmm|tt[rp]",
    re.I,
)
FORMATS = {"bfloat16": "B", "float": "f", "double": "d", "cuComplex": "ff", "DoubleComplex": "dd"}
FORMATS |= {"__half": "e", "int64_t": "q", "int": "i", "void": "f"}
LETTERS = {"trans": "NTC", "uplo": "LU", "diag": "NU", "side": "LR", "mode": "LR"}
SCALARS = {"alpha", "beta", "result", "c", "s", "a", "b", "d1", "d2", "x1", "y1", "param"}
MEMBERS = 2
STRIDE = 64
LEADING = 8


class Buffer:
    """Numbers on the host, with a copy on the device."""

    def __init__(self, cuda, code, values):
        self.cuda, self.code = cuda, code[0]
        if code == "B":
            data = b"".join(struct.pack("f", value)[2:] for value in values)
        else:
            data = struct.pack(f"{len(values)}{self.code}", *values)
        self.host = ctypes.create_string_buffer(data, len(data))
        self.device = ctypes.c_void_p()
        assert cuda.cudaMalloc(ctypes.byref(self.device), ctypes.c_size_t(len(data))) == 0
        self.copy(self.device, self.host)

    def copy(self, target, source):
        assert self.cuda.cudaMemcpy(target, source, ctypes.c_size_t(len(self.host)), 4) == 0

    def numbers(self, on_device=False):
        data = ctypes.create_string_buffer(self.host.raw, len(self.host))
        if on_device:
            self.copy(data, self.device)
        if self.code == "B":
            return [struct.unpack("f", b"\0\0" + b)[0] for (b,) in struct.iter_unpack("2s", data)]
        return [value for (value,) in struct.iter_unpack(self.code, data)]


def integer(rng, symbol, name):
    if name == "trans" and re.search("(syr|her)2?k", symbol):
        return rng.choice([0, 2 if "her" in symbol else 1])
    for start, letters in LETTERS.items():
        if name.startswith(start):
            return rng.randrange(len(letters))
    if name.startswith("inc"):
        return rng.choice(
            [1, 2] if re.search("scal|nrm2|asum|am[ai]", symbol, re.I) else [1, 2, -2]
        )
    fixed = {"ld": LEADING, "stride": STRIDE, "batch": MEMBERS, "group_c": 2, "group_s": 1}
    fixed |= {"computeType": 68, "algo": -1}
    for start, value in fixed.items():
        if name.startswith(start):
            return value
    return 0 if "type" in name.lower() else rng.randint(1, 3 if name[0] == "k" else 5)


def contents(rng, symbol, name, code):
    if name == "param":
        return [rng.choice([-2, -1, 0, 1]), 2, 3, -1, 2]
    if name in SCALARS:
        return [rng.randint(1, 3) for _ in code]
    if name[0] == "A" and re.search("t[rpb]s[vm]", symbol):
        # Dividing by these is exact.
        pairs = [(1, 0), (-1, 0), (0, 1)][: 1 + len(code)]
        return [part for _ in range(MEMBERS * STRIDE) for part in rng.choice(pairs)[: len(code)]]
    return [rng.randint(-3, 3) for _ in range(MEMBERS * STRIDE * len(code))]


def call(cuda, function, handle, parameters, rng, device_scalars):
    """Returns the status, the values by name, and the buffers that were passed on the device."""
    symbol = function.__name__
    values, words, on_device = {}, [], {}
    for name, kind, category, size, pointee in parameters:
        code = next(code for word, code in FORMATS.items() if word in kind + "int")
        if category == "integer":
            values[name] = integer(rng, symbol, name)
            words.append((ctypes.c_int if size == "4" else ctypes.c_int64)(values[name]))
        elif name.endswith("_array") or name == "group_size":
            is_factor = name[:-6] in SCALARS
            numbers = [rng.randint(1, 3) if is_factor else integer(rng, symbol, name) for _ in "ab"]
            code = code if is_factor else "i" if pointee == "4" else "q"
            words.append(struct.pack(f"2{code}", *numbers))
        else:
            buffer = values[name] = Buffer(cuda, code, contents(rng, symbol, name, code))
            on_device[name] = device_scalars or name not in SCALARS
            words.append(buffer.device if on_device[name] else buffer.host)
            if kind.endswith("[]"):
                step = len(buffer.host) // MEMBERS
                addresses = [buffer.device.value + step * member for member in range(MEMBERS)]
                words[-1] = Buffer(cuda, "q", addresses).device
    return function(handle, *words), values, on_device


def compare(reference, symbol, values, got):
    """True if the routine is a standard one. Its outputs must then be the reference's."""
    name = re.sub("^cublas|_v2|_64", "", symbol).lower()
    if not hasattr(reference, name + "_") or re.search("[cz]dot|[cz]rotg|gemm3m", name):
        return False
    if "trmm" in name:
        # In BLAS it works in place.
        rows = LEADING * len(values["alpha"].numbers())
        used = [
            j * rows + i for j in range(values["n"]) for i in range(values["m"] * rows // LEADING)
        ]
        got = {"B": got["B"].copy(), "C": got["C"]}
        for index in used:
            got["B"][index] = got["C"][index]
        del got["C"]
    words = []
    for key, value in values.items():
        if isinstance(value, Buffer):
            words.append(value.host)
        elif letters := next((v for k, v in LETTERS.items() if key.startswith(k)), None):
            words.append(letters[value].encode())
        else:
            words.append(ctypes.byref(ctypes.c_int(value)))
    function = getattr(reference, name + "_")
    result = values.get("result")
    kinds = {"f": ctypes.c_float, "d": ctypes.c_double}
    function.restype = kinds.get(result.code, ctypes.c_int) if result else None
    returned = function(*words)
    for key, numbers in got.items():
        expected = [returned] if key == "result" else values[key].numbers()
        close = (abs(a - b) <= 1e-5 * (1 + abs(b)) for a, b in zip(numbers, expected, strict=True))
        assert all(close), (symbol, key, {k: v for k, v in values.items() if isinstance(v, int)})
    return True


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("libraries", type=Path)
    parser.add_argument("--reference", type=ctypes.CDLL)
    options = parser.parse_args()
    cuda = ctypes.CDLL(str(options.libraries / "libcudart.so"))
    blas = ctypes.CDLL(str(options.libraries / "libcublas.so"))
    handle, compared = ctypes.c_void_p(), set()
    assert blas.cublasCreate_v2(ctypes.byref(handle)) == 0
    for line in CATALOG.read_text().splitlines()[1:]:
        symbol, _, _, _, *fields = line.split("\t")
        if not ROUTINE.search(symbol) or re.search("Xt|Uint8|Logger|[GS]et|C\\w+Ex", symbol):
            continue
        parameters = [field.split("|") for field in fields[1:]]
        statuses, digest = set(), 0
        for seed in range(2 if symbol.endswith("_64") else 12) if hasattr(blas, symbol) else ():
            rng = random.Random(f"{symbol} {seed}")
            # The reference needs the scalars on the host as they were.
            writes_scalars = re.search("rotm?g", symbol, re.I) and options.reference
            device_scalars = bool(seed % 2 or writes_scalars) and "Grouped" not in symbol
            blas.cublasSetPointerMode_v2(handle, device_scalars)
            function = getattr(blas, symbol)
            status, values, places = call(cuda, function, handle, parameters, rng, device_scalars)
            got = {name: values[name].numbers(place) for name, place in places.items()}
            statuses.add(status)
            text = " ".join(f"{value + 0:.4g}" for numbers in got.values() for value in numbers)
            digest = zlib.crc32(text.encode(), digest)
            if options.reference and compare(options.reference, symbol, values, got):
                compared.add(symbol)
        if statuses:
            print(symbol, *sorted(statuses), f"{digest:08x}")
    if options.reference:
        print("compared", len(compared))


if __name__ == "__main__":
    main()
