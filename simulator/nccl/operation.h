/* Collectives, sends and receives. A rank mails its part to every peer, and the operation ends when
 * mail has come from them all, so that it waits for as long as one is missing. */
#pragma once

#include "nccl/reduction.h"
#include "state/queue.h"

struct operation {
    enum function_id function;
    uint64_t communicator;
    uint64_t stream;
    uint64_t source, target;
    uint64_t count; /* of elements that go from one rank to another */
    int datatype;
    int peer; /* or root */
    struct reduction reduction;
};

/* Operations of one communicator that make progress together. */
struct batch {
    struct work work;
    bool is_posted;
    size_t count, finished;
    struct operation operations[];
};

/* With room for `capacity` operations. The caller frees it. */
struct batch *batch_create(size_t capacity);
void batch_add(struct batch *batch, const struct operation *operation);

/* Whether `rank` receives from itself as often as it sends to itself. */
bool batch_is_balanced(const struct batch *batch, int rank);

/* Whether the memory that `rank` of `size` would read and write is the device's to use. */
bool operation_has_buffers(const struct operation *operation, int rank, int size);
