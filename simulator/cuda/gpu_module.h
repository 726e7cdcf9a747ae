/* Modules and libraries: the code that the runtime registers, or that the driver loads. */
#pragma once

#include "request.h"
#include "state/companion.h"
#include "state/context.h"

struct gpu_module {
    struct object object;
    const void *binary;      /* a registered fat binary that has not been read yet */
    struct ptx_module *code; /* NULL until then, and if that fails */
    struct ptx_error *error;
    struct handle_list kernels;     /* those that it owns */
    uint64_t *kernel_handles;       /* those that the driver gave out, by index in the code */
    struct handle_list *placements; /* each variable's address in each context, by index */
    struct handle_list managed;     /* registered variables: a name, then an address */
};

/* An empty module under `handle`, or under a fresh one if that is 0. */
struct gpu_module *gpu_module_create(uint64_t handle, struct context *context);

/* The module that a call of the runtime's registers something in. */
struct gpu_module *gpu_module_registered(const struct request *request);

/* Reads it if need be, which takes the model flag `code`. NULL if it has none that can be read. */
struct ptx_module *gpu_module_code(struct gpu_module *module);

/* Tells the user why code is refused, and returns the status for that. */
int gpu_module_refuse(const struct request *request, const struct ptx_error *err);

/* The caller frees the bytes, which are NULL if the file cannot be read. */
struct ptx_bytes gpu_module_read_file(const char *path);

/* Fills the logs that a call's JIT options ask for. */
void gpu_module_write_logs(uint64_t count, const int *options, void **values, const char *error);
