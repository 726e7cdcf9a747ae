"""Where the System V x86-64 calling convention puts each argument, as an index into call.words."""

from collections.abc import Sequence

from records import Parameter

INTEGER_WORDS = range(6)
FLOAT_WORDS = range(6, 14)
FIRST_STACK_WORD = 14


def place(parameters: Sequence[Parameter]) -> tuple[list[int], int]:
    """Returns each parameter's first word, and the number of words on the stack."""
    free = {"integer": list(INTEGER_WORDS), "float": list(FLOAT_WORDS)}
    places, stack_words = [], 0
    for parameter in parameters:
        words = (parameter.size + 7) // 8
        registers = free["float" if parameter.kind.startswith("float") else "integer"]
        if words <= min(2, len(registers)):
            places.append(registers[0])
            del registers[:words]
        else:
            places.append(FIRST_STACK_WORD + stack_words)
            stack_words += words
    return places, stack_words
