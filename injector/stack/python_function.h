/* The Python functions that have been seen in a stack. A line of one has an address that no real
 * code has, so that it can stand among return addresses. Nothing here locks or calls malloc(). */
#pragma once

#include <stdint.h>

constexpr int PYTHON_NAME_BYTES = 256;

struct python_function {
    const char *module; /* "python:QUALNAME:FILE", as python_code.h describes it */
    const char *file;
    const char *name; /* the qualified one, such as "Server.handle" */
    uint64_t key;     /* a hash of `module` */
    bool is_own;
};

/* The address for that line, or 0 once there is no room for more functions. */
uintptr_t python_address(const char *file, const char *name, unsigned line);

/* NULL for an address of native code. */
const struct python_function *python_function_at(uintptr_t address);

static inline unsigned python_line_at(uintptr_t address)
{
    return (uint32_t)address;
}

/* Whether a source file or library of a Python process is the user's: it is not installed, or it
 * matches a glob in FAULT_OWN, and in neither case one in FAULT_FOREIGN. */
bool python_path_is_own(const char *path);
