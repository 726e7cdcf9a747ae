"""The operands that each instruction is tried on: edge values crossed, then seeded random ones."""

import functools
import random
import struct

COUNT = 1024
# The bits of the exponent and of the fraction.
FLOATS = {"f16": (5, 10), "bf16": (8, 7), "f32": (8, 23), "f64": (11, 52)}
# Besides PTX's types: a bit position, a lane, a shuffle's bounds, a number from 0 to 3, and words
# that hold small whole numbers as two f16, two bf16 or one f32, whose sums are exact in any order.
OWN_TYPES = {"bit", "lane", "clamp", "few", "wholef16", "wholebf16", "wholef32"}


def width(kind):
    if kind in OWN_TYPES or kind in ("pred", "tf32", "f16x2", "bf16x2"):
        return 32
    return 16 if kind.endswith("x2") else int(kind.lstrip("bfsu"))


def float_edges(kind):
    exponent, fraction = FLOATS[kind]
    unit, bias = 1 << fraction, (1 << exponent - 1) - 1
    one, infinity, sign = bias * unit, (2 * bias + 1) * unit, unit << exponent
    signed = [0, 1, unit, one, one - unit, one + unit // 2, one + unit + unit // 4, infinity - 1]
    signed += [infinity] + [one + power * unit for power in (31, 63) if power < bias]
    others = [unit - 1, one - 1, one + 1, infinity + unit // 2 + 1, one + 15 * unit]
    return signed + [sign | bits for bits in signed] + others


def edges(kind):
    if kind in FLOATS:
        return float_edges(kind)
    if kind in ("f16x2", "bf16x2"):
        halves = float_edges(kind[:-2])
        return [low | high << 16 for low, high in zip(halves, halves[5:] + halves[:5], strict=True)]
    if kind == "bit":
        return [0, 1, 7, 8, 15, 16, 17, 31, 32, 33, 63, 64, 65, 255, 256, 257, 0xFFFFFFFF]
    if kind in OWN_TYPES or kind == "pred":
        return []
    top = 1 << width(kind)
    near = [0, 128, 256, 1 << 15, 1 << 24, 1 << 31, 1 << 32, top // 2]
    return list(dict.fromkeys((value + step) % top for value in near for step in (0, 1, -1)))


def whole(kind, bits):
    value = bits % 9 - 4
    if kind == "wholef16":
        return int.from_bytes(struct.pack("<e", value), "little")
    return int.from_bytes(struct.pack("<f", value), "little") >> (16 if "bf" in kind else 0)


def drawn(kind, source):
    bits, choice = source.getrandbits(64), source.getrandbits(8)
    if kind in ("f16x2", "bf16x2"):
        return drawn(kind[:-2], source) | drawn(kind[:-2], source) << 16
    if kind.startswith("whole"):
        return whole(kind, bits) | (0 if kind == "wholef32" else whole(kind, bits >> 32) << 16)
    if kind in OWN_TYPES or kind == "pred":
        limits = {"bit": 70, "lane": 32, "few": 4, "pred": 2}
        return bits % limits[kind] if kind in limits else bits & 0x1F1F
    if kind in FLOATS and choice % 4:
        # Near 1, where operands affect each other's rounding; half of them with ties.
        exponent, fraction = FLOATS[kind]
        power = (1 << exponent - 1) - 1 + choice // 4 % 24 - 10
        kept = (bits >> 1) % (1 << fraction) & (-1 << fraction // 2 + 1 if choice % 4 == 1 else -1)
        return (bits & 1) << exponent + fraction | power << fraction | kept
    bits %= 1 << width(kind)
    return bits >> choice // 2 % width(kind) if choice % 2 and kind not in FLOATS else bits


@functools.cache
def operands(kinds):
    """COUNT rows, each with a value for every one of `kinds`."""
    source = random.Random(" ".join(kinds))
    lists = [edges(kind) for kind in kinds]
    crossed = len(lists[0]) * (max(len(lists[1]), 1) if len(kinds) > 1 else 1)

    def value(row, place):
        if row >= crossed or not lists[place]:
            return drawn(kinds[place], source)
        index = row if place == 0 else row // len(lists[0]) if place == 1 else source.getrandbits(8)
        return lists[place][index % len(lists[place])]

    return [[value(row, place) for place in range(len(kinds))] for row in range(COUNT)]
