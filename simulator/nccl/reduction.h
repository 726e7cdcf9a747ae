/* The arithmetic of NCCL's reductions, for each of its datatypes. */
#pragma once

#include "catalog.h"

struct reduction {
    int kind; /* an ncclRedOp_t that is built in */
    bool is_scaled;
    uint64_t scale;         /* one element, */
    uint64_t scale_address; /* unless it is on the device, here */
};

/* False if `handle` is no ncclRedOp_t for this datatype. */
bool reduction_find(uint64_t handle, int datatype, struct reduction *reduction);

/* What a rank does to its own elements before it sends them. */
void reduction_prepare(const struct reduction *reduction, int datatype, void *elements,
                       size_t count);

/* Folds `part` into `total`. NULL stands for zeros. */
void reduction_combine(const struct reduction *reduction, int datatype, void *total,
                       const void *part, size_t count);

void reduction_finish(const struct reduction *reduction, int datatype, void *total, size_t count,
                      int ranks);
