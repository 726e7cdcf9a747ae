/* Reads the caller's machine code to see what it does with the status that a call returns. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum status_use {
    STATUS_USE_DROPPED, /* no path reads it */
    STATUS_USE_KEPT,    /* it is stored or passed on, or the code is too hard to follow */
    STATUS_USE_TESTED,  /* it is compared at once */
};

/* `returns` are the call's return addresses, innermost first: a function that returns the status
 * as its own leaves the question to its caller. Defined under arch/. */
enum status_use status_use_at(const uintptr_t *returns, size_t count);
