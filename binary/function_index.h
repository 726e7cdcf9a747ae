/* Where a module's functions start, from its unwind index, which stripping leaves in place. */
#pragma once

#include "image.h"

struct function_index {
    const int32_t *pairs; /* a start and its unwind record, relative to `origin`; ascending */
    size_t count;
    uint64_t origin;
};

/* Empty if the module has no index. */
struct function_index function_index_read(const struct image *image);

/* The same for the PT_GNU_EH_FRAME segment of a loaded module, with addresses as they are now. */
struct function_index function_index_loaded(const uint32_t *header);

static inline uint64_t function_index_start(const struct function_index *index, size_t position)
{
    return index->origin + index->pairs[2 * position];
}

/* The position of the last function that starts at or before `address`; 0 if there is none. */
size_t function_index_find(const struct function_index *index, uint64_t address);
