/* A stand-in for libnvidia-ml.so.1, which comes with the driver. It describes the simulated cards
 * and their memory. A card's handle is its number plus one. */
#pragma once

#include "nvml/card_table.h"

#define ALIAS(name, original) extern typeof(original)(name) __attribute__((alias(#original)));

enum {
    UNINITIALIZED = 1,
    INVALID_ARGUMENT,
    NOT_SUPPORTED,
    NOT_FOUND = 6,
    INSUFFICIENT_SIZE,
    DRIVER_NOT_LOADED = 9,
    VERSION_MISMATCH = 25,
};

#pragma GCC visibility push(hidden)

/* The status of a call that needs `pointer`. */
int admit(const void *pointer);

/* The same for one about `device`, which fills `facts`. */
int look_up(uintptr_t device, const void *output, struct card_facts *facts);

int reply_number(uintptr_t device, unsigned *output, unsigned number);

#pragma GCC visibility pop
