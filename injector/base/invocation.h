/* An intercepted call while the injector decides what to do with it. */
#pragma once

#include "call.h"

constexpr int DEVICE_LIMIT = 256;

struct entry;
struct site;

struct invocation {
    struct call call;
    const struct entry *entry;
    /* The caller's stack pointer as the function was entered: it points at the return address. */
    void *const *return_slot;
    /* Made by one of NVIDIA's libraries, and not by the program. */
    bool nested;
    bool is_unmodelled;   /* by the simulated device */
    bool read_uncomputed; /* it gave the program a value that nothing computed */
    /* NULL until site_of() has been asked. */
    struct site *site;
    /* Of the device's memory, until the ledger knows how the call went. */
    uint64_t reserved_bytes;
};

/* What the injector did to a call. */
struct fault {
    int error;       /* in the function's own library; 0 for a fault that only delays */
    uint64_t number; /* which of its rule's matching calls this was, from 1 */
    bool sticky;     /* it lost the context */
    bool deferred;   /* the call succeeds and the error arrives later: async, trap */
    bool poisoned;
    bool lasts;   /* later calls fail because of it: stays, retries, no device, no driver */
    bool kills;   /* the process dies in this call */
    bool is_echo; /* no fault of its own: memory is still short after one with stays or retries */
};
