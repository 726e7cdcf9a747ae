/* Memory as one thread sees it. A function that fails has stopped the launch. */
#pragma once

#include "run/machine.h"

/* Whose access it is. */
struct access {
    const struct op *op;
    struct warp *warp;
    int lane;
};

static inline bool window_holds(const struct ptx_window *window, uint64_t address, uint64_t size)
{
    return address - window->start < window->size &&
           size <= window->size - (address - window->start);
}

static inline uint64_t address_in_row(const struct op *op, const void *row, int lane)
{
    if (!space_start(op->space))
        return ((const uint64_t *)row)[lane] + op->offset;
    return space_start(op->space) + (uint32_t)(((const uint32_t *)row)[lane] + op->offset);
}

/* The generic address in the op's operand ADDRESS. */
static inline uint64_t memory_address(struct access access)
{
    return address_in_row(access.op, row_at(access.op, access.warp, ADDRESS), access.lane);
}

unsigned char *memory_locate_anew(struct access access, uint64_t address, uint64_t size,
                                  enum ptx_use use);

/* Gives the op a window around the value, if there is one. It stops nothing. */
bool memory_open_window(const struct op *op, const struct warp *warp, uint64_t address,
                        uint64_t size, enum ptx_use use);

/* Where a naturally aligned value is, outside local memory. NULL on failure. */
static inline unsigned char *memory_locate(struct access access, uint64_t address, uint64_t size,
                                           enum ptx_use use)
{
    const struct ptx_window *window = &access.warp->block->windows[use][access.op->window];

    return window_holds(window, address, size) && !(address & (size - 1))
               ? window->bytes + (address - window->start)
               : memory_locate_anew(access, address, size, use);
}

/* Copies a naturally aligned value of up to 32 bytes, in any state space. */
[[nodiscard]] bool memory_copy(struct access access, uint64_t address, void *value, unsigned size,
                               bool writes);

/* Loads or stores one lane of the op's values. */
[[nodiscard]] bool memory_move_values(struct access access, uint64_t address);

/* A load or a store, one lane at a time. */
const struct op *memory_access_slowly(const struct op *op, struct warp *warp);

/* Where a byte of a thread's local memory is. The rest of its word follows it. */
static inline unsigned char *memory_local(const struct warp *warp, int lane, uint32_t offset)
{
    return (unsigned char *)&warp->local[offset / 4][lane] + offset % 4;
}

void memory_reserve_local(struct warp *warp, uint32_t bytes);

/* For when memory may have been freed. */
void memory_forget_windows(const struct ptx_launch *launch);
