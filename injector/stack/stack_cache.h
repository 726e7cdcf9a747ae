/* Recognises a call stack that has been unwound before, without unwinding it again.
 *
 * From one stack pointer, each return address tells where the next one is. So the known stacks form
 * a tree, and a look-up reads one word of the stack and one node for each frame, however many
 * stacks there are. */
#pragma once

#include "recording.h"

struct stack_shape {
    unsigned depth;
    uintptr_t addresses[STACK_LIMIT];
    void *const *slots[STACK_LIMIT]; /* where on the stack each address is */
};

/* The value that was added for `function` and the calling thread's stack, or 0. */
uint32_t stack_cache_find(unsigned function, void *const *return_slot);

/* `value` is not 0. Does nothing when the cache is full. */
void stack_cache_add(unsigned function, const struct stack_shape *shape, uint32_t value);
