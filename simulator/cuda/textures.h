/* Texture and surface objects, which only kernels read. */
#pragma once

#include "ptx.h"
#include "state/uncomputed.h"

/* Returns PTX_FINISHED, PTX_BAD_ADDRESS or PTX_UNSUPPORTED. */
enum ptx_state texture_describe(uint64_t handle, struct ptx_texture *layout);

/* Marks the memory of each surface whose handle is among the words. */
void surfaces_mark(const void *words, size_t size, const struct cause *cause);
