/* The resources that the program has acquired and not released, with where each was acquired.
 * Thread-safe. A forked child inherits its parent's entries, as it does the handles. */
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

/* Takes note of a call of the program that has ended with `status`, by a fault or not. `device` is
 * the calling thread's current one.  */
void ledger_note(struct invocation *invocation, int status, int device);

/* Whether an allocation fits under a cap. If so its bytes are held until ledger_note(), so that
 * threads cannot pass the cap together. */
bool ledger_reserve(struct invocation *invocation, int device, uint64_t cap_bytes);

/* The `order` of the latest acquisition, or 0: what is acquired from now on has a greater one. */
uint64_t ledger_last_order(void);

/* The device memory that is live on `device`. Managed memory is not counted. */
uint64_t ledger_device_bytes(int device);

/* Whether this handle is live. Fills `found`, unless that is NULL. */
bool ledger_find(enum resource_kind kind, uint64_t handle, struct resource *found);

/* How many resources would be leaks if the program ended now: it has not tried to release them. */
size_t ledger_leak_count(void);

/* Finds the `index`th of those whose `order` is above `after`. False if there are fewer. */
bool ledger_find_leak(uint64_t after, size_t index, struct resource *found);

/* Visits every live resource, oldest first. `visit` must make no GPU call and no ledger call. */
void ledger_each(void (*visit)(const struct resource *resource, void *data), void *data);

enum ledger_change {
    LEDGER_ACQUIRED,
    LEDGER_RELEASED,
    LEDGER_RELEASE_FAILED,
    LEDGER_RESET,        /* destroyed by a reset of its device */
    LEDGER_CONTEXT_GONE, /* taken to be destroyed with a context that was made before it */
};

/* Called under the ledger's lock, with the resource as it was before the change. */
typedef void ledger_observer(const struct resource *resource, enum ledger_change change,
                             struct invocation *cause);

/* There is one observer at most. */
void ledger_observe(ledger_observer *observer);
