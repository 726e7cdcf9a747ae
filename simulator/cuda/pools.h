/* Memory pools, and memory that is allocated and freed in stream order or by a graph. */
#pragma once

#include "state/blocks.h"
#include "state/object.h"
#include "state/queue.h"

constexpr int POOL_ATTRIBUTES = 9;

struct pool {
    struct object object;
    int device;
    uint64_t attributes[POOL_ATTRIBUTES];
};

/* Takes `block` off the account of its pool or of the device's graphs, if it is on one. */
void pool_note_release(const struct block *block);

/* Under `handle`, or under a fresh one if that is 0. */
struct pool *pool_create(uint64_t handle, int device);

/* Whether a graph with this allocation node can be launched now. Returns a status. */
int pool_admit_allocation(const struct work *work, bool frees_first);
