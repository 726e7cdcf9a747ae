#include "intercept/vendor_code.h"

#include "arch/hook.h"

#include <sys/param.h>

constexpr int MAX_STRETCHES = 512;

/* A stretch is free while its end is 0. */
static struct {
    _Atomic uintptr_t start, end;
} stretches[MAX_STRETCHES];
static atomic_uint stretch_limit;

bool vendor_code_add(uintptr_t start, uintptr_t end)
{
    unsigned index = 0;

    while (index < stretch_limit && stretches[index].end)
        index++;
    if (index == MAX_STRETCHES)
        return false;
    stretches[index].start = start;
    stretches[index].end = end;
    if (index == stretch_limit)
        stretch_limit++;
    hook_generation++;
    return true;
}

void vendor_code_remove(uintptr_t start)
{
    for (unsigned index = 0; index < stretch_limit; index++)
        if (stretches[index].start == start)
            stretches[index].end = 0;
}

bool vendor_code_holds(const void *address)
{
    uintptr_t at = (uintptr_t)address, below = 0, above = UINTPTR_MAX;
    uint32_t generation = hook_generation;

    if (generation == hook_thread.generation && at - hook_thread.code_start < hook_thread.code_size)
        return false;
    for (unsigned index = 0; index < stretch_limit; index++) {
        uintptr_t end = stretches[index].end, start = stretches[index].start;

        if (end <= at)
            below = MAX(below, end);
        else if (start > at)
            above = MIN(above, start);
        else
            return true;
    }
    hook_thread.generation = generation;
    hook_thread.code_start = below;
    hook_thread.code_size = above - below;
    return false;
}
