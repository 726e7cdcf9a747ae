/* Cubins. Their machine code is never run, but they describe their kernels and variables. */
#pragma once

#include "base/arena.h"
#include "ptx.h"

#include <elf.h>

constexpr size_t IMAGE_MAX_BYTES = 1 << 30; /* of a cubin, or of any other container */

struct module;

struct cubin {
    const char *bytes; /* borrowed */
    size_t size;
    Elf64_Ehdr header;
};

/* Checks that every section lies within `size`, and finds the true size. */
[[nodiscard]] bool cubin_open(struct cubin *cubin, const void *bytes, size_t size,
                              struct ptx_error *err);

unsigned cubin_architecture(const struct cubin *cubin);

/* A copy that holds `text` in a section of our own, which a real driver ignores. */
struct ptx_bytes cubin_carrying(const struct cubin *cubin, struct slice text);
struct slice cubin_carried_text(const struct cubin *cubin);

/* Adds the kernels and variables that `module` does not have yet. */
void cubin_describe(const struct cubin *cubin, struct module *module);
