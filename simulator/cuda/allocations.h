/* Allocating for the program. */
#pragma once

#include "request.h"
#include "state/blocks.h"

/* The pitch that a row of `width` bytes is given. */
static inline uint64_t allocation_pitch(uint64_t width)
{
    return width > STORAGE_DEVICE_BYTES ? width : rounded_up(width, STORAGE_ALIGNMENT);
}

/* The product, or UINT64_MAX if it overflows. */
static inline uint64_t allocation_bytes(uint64_t pitch, uint64_t height, uint64_t depth)
{
    uint64_t bytes;

    if (__builtin_mul_overflow(pitch, height, &bytes) ||
        __builtin_mul_overflow(bytes, depth, &bytes))
        return UINT64_MAX;
    return bytes;
}

/* The block at `address` if the program may free it as device memory, or NULL. */
struct block *allocation_to_free(uint64_t address);

/* Frees such a block, of a pool, a graph or neither. */
void allocation_release(struct block *block);
