#include "branches.h"

#include <string.h>

static uint64_t relative(const uint8_t *operand, uint64_t end)
{
    int32_t distance;

    memcpy(&distance, operand, sizeof distance);
    return end + distance;
}

/* Decoding every instruction would cost ten times as much. Bytes that only look like a branch lead
 * to one of four thousand million addresses, and the caller wants a few thousand of those. */
void branches_find(const uint8_t *code, size_t size, uint64_t address, GArray *found)
{
    for (size_t at = 0; at + 5 <= size; at++) {
        uint8_t first = code[at], second = code[at + 1];
        bool is_slot = first == 0xff && (second == 0x15 || second == 0x25);
        bool is_conditional = first == 0x0f && (second & 0xf0) == 0x80;
        size_t length = first == 0xe8 || first == 0xe9 ? 5 : is_slot || is_conditional ? 6 : 0;

        if (length == 0 || at + length > size)
            continue;

        struct branch branch = {.end = address + at + length,
                                .is_jump = first != 0xe8 && !(is_slot && second == 0x15),
                                .through_slot = is_slot};

        branch.target = relative(code + at + length - 4, branch.end);
        g_array_append_val(found, branch);
    }
    /* A short jump is too easily mistaken, except as a function's last instruction. */
    if (size >= 2 && code[size - 2] == 0xeb) {
        struct branch branch = {address + size, address + size + (int8_t)code[size - 1],
                                .is_jump = true};

        g_array_append_val(found, branch);
    }
}
