/* Kernels. None is ever run, so each is only a name and the settings that a launch is checked by.
 * The runtime's handle for one is the address of its host function. */
#pragma once

#include "request.h"
#include "state/object.h"

constexpr int KERNEL_ATTRIBUTES = 16;

struct kernel {
    struct object object;
    const char *name;   /* NULL if it was never registered */
    const void *binary; /* the fat binary that holds it, or NULL */
    uint64_t module;
    uint64_t loaded_on; /* a bit for each device that has run it */
    int shared_bytes;   /* the most dynamic shared memory that a launch may ask for */
    int *settings;      /* KERNEL_ATTRIBUTES of them; NULL until one is set */
};

/* Under `handle`, or under a fresh one if that is 0. `name` is borrowed. */
struct kernel *kernel_create(uint64_t handle, const char *name);

/* NULL, with the status for it in `status`, if `handle` cannot be a kernel. */
struct kernel *kernel_find(const struct request *request, uint64_t handle, int *status);

/* How many blocks of this size fit on one multiprocessor. */
int kernel_occupancy(const struct kernel *kernel, uint64_t threads, uint64_t shared_bytes);

/* An empty module under `handle`, or under a fresh one if that is 0. */
struct object *kernel_module_create(uint64_t handle, struct context *context);
