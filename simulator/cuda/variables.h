/* A module's __device__, __constant__ and __managed__ variables. Each gets its memory and its first
 * value when a context first uses it. All of this takes the model flag `code`. */
#pragma once

#include "cuda/gpu_module.h"
#include "state/blocks.h"

/* The device as one module's code sees it. */
struct module_view {
    struct ptx_device device;
    struct gpu_module *module;
    struct context *context;
};

/* Serves as address_of() in a struct module_view. */
uint64_t variable_address(struct ptx_device *device, const struct ptx_variable *variable);

/* The memory of the variable whose host address is `symbol`, or NULL if there is none. */
const struct block *variable_block(uint64_t symbol, struct context *context);
