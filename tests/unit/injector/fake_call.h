/* Makes the function that uses it look like an intercepted one. */
#pragma once

#include "base/invocation.h"

#define FAKE_INVOCATION(name)                                                                      \
    ((struct invocation){.call.symbol = catalog_find_symbol(name, CUDA_13),                        \
                         .return_slot = (void *const *)__builtin_frame_address(0) + 1})

/* After a call, it keeps that from being a tail call or merged with another. */
#define KEEP_CALL() __asm__ volatile("# %0" ::"i"(__COUNTER__) : "memory")
