/* Tells the user's own frames from everyone else's. */
#pragma once

#include "model/stack.h"

/* Sets `foreign` and `source` in each frame of `stack`, and removes the frames that tell a reader
 * nothing: the toolkit's shims at its start, and the C library's start-up at its end. A frame that
 * is already foreign stays so. */
void ownership_mark(GPtrArray *stack);

/* Whether the module at `path` is part of the system, of NVIDIA's software or of gpufault. */
bool ownership_module_is_foreign(const char *path);
