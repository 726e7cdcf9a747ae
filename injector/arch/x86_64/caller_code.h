/* What the machine code around a call says about it. Defined under arch/. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum status_use {
    STATUS_USE_DROPPED, /* no path reads it */
    STATUS_USE_STORED,  /* it is put in a variable that could be read only through a pointer */
    STATUS_USE_KEPT,    /* it is stored or passed on, or the code is too hard to follow */
    STATUS_USE_TESTED,  /* it is compared at once */
};

/* `returns` are the call's return addresses, innermost first: a function that returns the status
 * as its own leaves the question to its caller. */
enum status_use status_use_at(const uintptr_t *returns, size_t count);

/* False if no path leads from this return address back to its call, within the same function. */
bool call_may_be_in_loop(uintptr_t return_address);
