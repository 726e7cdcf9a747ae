/* Knows the blocks that the program itself has from malloc(). Those that NVIDIA's libraries take
 * during a call are left out, since their tables lead to every resource. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Diverts malloc() and its relatives. False if that cannot be done. */
[[nodiscard]] bool heap_watch(void);

/* Finds the block that `address` points into, and forgets it, so that a search of the heap meets
 * each block once. Returns its start and sets `*bytes`, or returns NULL. */
const void *heap_take_block(uintptr_t address, size_t *bytes);
