/* CUDA arrays, and tensor maps. */
#pragma once

#include "cuda/transfer.h"
#include "state/object.h"

struct array {
    struct object object;
    struct block *block;
    struct channel_format format;
    struct extent extent; /* in elements; 0 for a dimension that it lacks */
    unsigned flags;
};

/* All zeros for a format that is not modelled. */
struct channel_format array_format_from(struct driver_format theirs);

/* Where the array's elements are. The address is 0 if there is no such array. */
struct region array_region(uint64_t handle);

/* 1 if there is no such array. */
uint64_t array_element_bytes(uint64_t handle);
