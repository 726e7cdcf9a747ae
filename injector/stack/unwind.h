/* Walks the calling thread's stack, and says which module an address is in. Both may be used in a
 * signal handler. */
#pragma once

#include <stdint.h>

struct unwound_frame {
    uintptr_t address;    /* a return address, unless `exact` */
    void *const *slot;    /* where a call would have left that address */
    bool exact;           /* the instruction that a signal interrupted */
    const void *handlers; /* the function's C++ exception table, or NULL */
    uintptr_t function;   /* the address that this table counts from */
};

/* Calls `visit` for each frame, innermost first, for as long as it returns true. */
void unwind_stack(bool (*visit)(const struct unwound_frame *frame, void *data), void *data);

/* Whether the C++ runtime ends the process when an exception reaches `frame`. */
bool unwind_frame_forbids_exceptions(const struct unwound_frame *frame);

struct code_place {
    const char *path; /* of the module; "" for code that is in none */
    uintptr_t bias;   /* what the loader added to the module's addresses */
    uintptr_t offset; /* the address less that; 0 for code that is in no module */
};

/* A Python function (python_function.h) is a module of its own, and its line is the offset. */
struct code_place code_place_of(uintptr_t address);
