/* One live resource, and what can happen to it. */
#pragma once

#include "base/invocation.h"

struct resource {
    enum resource_kind kind;
    int device;
    uint64_t handle;
    uint64_t bytes; /* 0 for what is not memory */
    uint64_t order; /* 1 for the first resource that the process acquired, and so on */
    struct site *site;
    bool release_failed;  /* the program tried to release it */
    bool is_non_blocking; /* the call that made it answered "in progress" */
};

enum ledger_change {
    LEDGER_ACQUIRED,
    LEDGER_RELEASED,
    LEDGER_RELEASE_FAILED,
    LEDGER_RESET,        /* destroyed by a reset of its device */
    LEDGER_CONTEXT_GONE, /* destroyed with its communicator, or taken to be with its context */
};

/* Called under the ledger's lock, with the resource as it was before the change. */
typedef void ledger_observer(const struct resource *resource, enum ledger_change change,
                             struct invocation *cause);
