/* Copies and fills as work, whichever call describes them. */
#pragma once

#include "cuda/structs.h"
#include "request.h"
#include "state/queue.h"

struct region {
    uint64_t address;
    uint64_t pitch; /* bytes from one row to the next */
    uint64_t rows;  /* from one slice to the next */
};

struct transfer {
    struct work work;
    struct region to;
    struct region from;   /* for a copy */
    struct extent extent; /* the width is in bytes */
    int direction;        /* for a copy: a cudaMemcpyKind */
    uint64_t pattern;     /* for a fill */
    unsigned element_size;
    bool to_is_known, from_is_known; /* it was not pageable when the work was made */
    void *staged;                    /* the source, if it is ours to free */
};

struct transfer transfer_copy(struct region to, struct region from, struct extent extent,
                              int direction);
struct transfer transfer_fill(struct region to, struct extent extent, uint64_t pattern,
                              unsigned element_size);

/* Checks the transfer and gives it to `request->stream`, or to a node if the call is a graph's.
 * Waits as hardware would. Returns a status of the runtime. */
int transfer_submit(struct request *request, struct transfer transfer);

static inline struct region linear_region(uint64_t address)
{
    return (struct region){.address = address};
}

static inline struct extent linear_extent(uint64_t size)
{
    return (struct extent){size, 1, 1};
}

/* The part of `region` from `position` on, whose width is in bytes. */
static inline struct region region_from(struct region region, struct extent position)
{
    region.address +=
        position.width + (position.height + position.depth * region.rows) * region.pitch;
    return region;
}
