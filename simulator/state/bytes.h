/* Reading and writing memory of any kind. The caller has checked the ranges: block_classify(). */
#pragma once

#include "state/uncomputed.h"

/* What nothing computed stays so on the device, and reaches the host as zeros. */
void bytes_move(uint64_t to, uint64_t from, uint64_t size);

/* Repeats the low `element_size` bytes of `pattern`. */
void bytes_fill(uint64_t address, uint64_t size, uint64_t pattern, unsigned element_size);

/* Says that nothing computed the range. */
void bytes_mark(uint64_t address, uint64_t size, const struct cause *cause);

/* Why nothing computed some of the range, or NULL. */
const struct cause *bytes_cause(uint64_t address, uint64_t size);

/* Whether the range is device memory that is known to read as zeros. This counts as reading it. */
bool bytes_are_blank(uint64_t address, uint64_t size);

static inline void bytes_read(void *to, uint64_t from, uint64_t size)
{
    bytes_move((uintptr_t)to, from, size);
}

static inline void bytes_write(uint64_t to, const void *from, uint64_t size)
{
    bytes_move(to, (uintptr_t)from, size);
}
