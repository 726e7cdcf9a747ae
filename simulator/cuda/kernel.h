/* Kernels, and the settings that a launch is checked by. The runtime's handle for one is the
 * address of its host function. */
#pragma once

#include "cuda/gpu_module.h"

constexpr int KERNEL_ATTRIBUTES = 16;

struct kernel {
    struct object object;
    const char *name;          /* NULL if its registration was not seen, */
    struct gpu_module *module; /* and so is this */
    struct ptx_kernel *code;   /* NULL until it is needed */
    uint64_t loaded_on;        /* a bit for each device that has run it */
    int shared_bytes;          /* the most dynamic shared memory that it may have; -1 until set */
    const struct cause *skipped_for; /* NULL until a launch is skipped */
    struct legacy_launch *legacy;    /* what cuParamSet* and its kin have set; NULL until then */
    int *settings;                   /* KERNEL_ATTRIBUTES of them; NULL until one is set */
};

/* Under `handle`, or under a fresh one if that is 0. `name` is borrowed. */
struct kernel *kernel_create(uint64_t handle, const char *name, struct gpu_module *module);

/* NULL, with the status for it in `status`, if `handle` cannot be a kernel. */
struct kernel *kernel_find(const struct request *request, uint64_t handle, int *status);

/* The same, with its code found and decoded, where it has any. Takes the model flag `code`. */
struct kernel *kernel_find_prepared(const struct request *request, uint64_t handle, int *status);

int kernel_max_threads(const struct kernel *kernel);
int kernel_max_shared_bytes(const struct kernel *kernel);

/* How many blocks of this size fit on one multiprocessor. */
int kernel_occupancy(const struct kernel *kernel, uint64_t threads, uint64_t shared_bytes);
