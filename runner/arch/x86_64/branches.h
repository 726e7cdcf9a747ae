/* The calls and jumps in a function's machine code. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* No stub of the procedure linkage table is longer. */
constexpr int LINKAGE_STUB_BYTES = 16;

struct branch {
    uint64_t end; /* the address after the instruction */
    uint64_t target;
    bool is_jump;      /* and so does not come back */
    bool through_slot; /* `target` is where the address is stored */
};

/* Appends every branch with a fixed target in the `size` bytes of `code`, which start at `address`.
 * It also appends some that are none: keep only those that lead to a function. */
void branches_find(const uint8_t *code, size_t size, uint64_t address, GArray *found);
