/* The libraries of our own that are loaded at first use, from gpufault/ beside libgpufault.so. */
#pragma once

#include "ptx.h"

/* The address of `symbol` in such a library. It stops the process if the library is missing. Call
 * it outside the monitor: the loader has a lock of its own, under which constructors call CUDA. */
const void *companion_load(const char *file, const char *symbol);

/* A function of a vendor's shared library that the program has loaded, or NULL. `file` lacks the
 * version. Call it outside the monitor. */
void *companion_vendor_function(const char *file, const char *name);

/* NULL until executor_load(), which the model flag `code` calls. */
extern const struct ptx_library *_Atomic executor;
void executor_load(void);
