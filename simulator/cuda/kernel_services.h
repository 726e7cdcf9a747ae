/* What a running kernel gets from the device: memory, a heap, and somewhere to print. */
#pragma once

#include "cuda/variables.h"
#include "state/uncomputed.h"

struct kernel_view {
    struct module_view view;
    const struct cause *missing; /* of the value that it was refused */
};

struct kernel_view kernel_view(struct gpu_module *module, struct context *context);

/* As on hardware, what kernels print comes out when the program waits for the device. */
void kernel_output_flush(void);
