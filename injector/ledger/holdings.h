/* The ledger's table: resources by handle and by age, and the device memory that they hold. All of
 * it needs LOCK_LEDGER, except the functions that only read a number. */
#pragma once

#include "ledger/resource.h"

#include <sys/queue.h>

/* Physical memory, which its handles and its mappings share. */
struct backing {
    uint64_t handle, bytes;
    int device;
    size_t holders;
};

/* One handle can have several holdings, and a release takes the oldest. That counts retained
 * handles, and it is right when another thread is given an address whose release is yet to be
 * noted. */
struct holding {
    struct resource resource;
    const struct function *maker;
    uint64_t references;
    uint64_t communicator;          /* with which it ends, or 0 */
    uint64_t device_bytes;          /* that it holds alone */
    struct backing *backing;        /* or NULL; freed with its last holder */
    struct holding *next_in_bucket; /* an older one */
    TAILQ_ENTRY(holding) by_age;
};

/* Adds a copy of `holding`, and gives it its `order`. */
void holdings_add(const struct holding *holding, struct invocation *cause);

/* Removes it, or for LEDGER_RELEASE_FAILED only stops counting it as a leak. */
void holdings_end(struct holding *holding, enum ledger_change change, struct invocation *cause);

/* The oldest with this handle, or NULL. One whose release has failed comes last, so that two
 * attempts answer for two references. */
struct holding *holdings_find(enum resource_kind kind, uint64_t handle);
struct holding *holdings_find_newest(enum resource_kind kind, uint64_t handle);

/* The one that came after `holding`, or the oldest of all after NULL. NULL at the end. */
struct holding *holdings_next(const struct holding *holding);

/* As ledger_find_leak(), or NULL. */
const struct holding *holdings_find_leak(uint64_t after, size_t index);

void holdings_observe(ledger_observer *observer);
uint64_t holdings_last_order(void);
size_t holdings_leak_count(void);
uint64_t holdings_device_bytes(int device);
