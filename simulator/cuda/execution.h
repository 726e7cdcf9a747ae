/* A launch as work: running the kernel, or else marking what it would have written. */
#pragma once

#include "cuda/kernel.h"
#include "cuda/structs.h"
#include "state/queue.h"

struct kernel_work {
    struct work work;
    uint64_t kernel;
    struct context *context;
    struct launch_shape shape;
    bool is_cooperative;
    struct ptx_launch *running; /* NULL unless it has begun, and waits */
    alignas(uint64_t) unsigned char parameters[];
};

/* With room for the kernel's parameters, which start as zeros. The caller frees it. */
struct kernel_work *execution_create(const struct kernel *kernel, struct context *context,
                                     struct launch_shape shape, bool is_cooperative);
