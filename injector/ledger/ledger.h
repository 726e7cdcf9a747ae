/* The resources that the program has acquired and not released, with where each was acquired.
 * Thread-safe. A forked child inherits its parent's entries, as it does the handles. */
#pragma once

#include "ledger/resource.h"

/* Takes note of a call of the program that has ended with `status`, by a fault or not. `device` is
 * the calling thread's current one.  */
void ledger_note(struct invocation *invocation, int status, int device);

constexpr int LEDGER_HOST = -1;

/* The device that the call acts on: the one that it names, else `current`. LEDGER_HOST if it asks
 * for physical memory of the host. */
int ledger_device_of(const struct call *call, int current);

/* Whether an allocation fits under a cap. If so its bytes are held until ledger_note(), so that
 * threads cannot pass the cap together. */
bool ledger_reserve(struct invocation *invocation, int device, uint64_t cap_bytes);

/* The `order` of the latest acquisition, or 0: what is acquired from now on has a greater one. */
uint64_t ledger_last_order(void);

/* The device memory that is live on `device`. Managed memory is not counted. Physical memory counts
 * once, until its last handle and its last mapping are gone. */
uint64_t ledger_device_bytes(int device);

/* Whether this handle is live. Fills `found`, unless that is NULL. */
bool ledger_find(enum resource_kind kind, uint64_t handle, struct resource *found);

/* How many resources would be leaks if the program ended now: it has not tried to release them. */
size_t ledger_leak_count(void);

/* Finds the `index`th of those whose `order` is above `after`. False if there are fewer. */
bool ledger_find_leak(uint64_t after, size_t index, struct resource *found);

/* Visits every live resource, oldest first. `visit` must make no GPU call and no ledger call. */
void ledger_each(void (*visit)(const struct resource *resource, void *data), void *data);

/* There is one observer at most. */
void ledger_observe(ledger_observer *observer);
