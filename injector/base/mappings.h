/* The process's address space, as /proc/self/maps lists it. */
#pragma once

#include <stdint.h>

struct mapping {
    uintptr_t start, end;
    bool is_writable, is_executable, is_shared;
};

/* Visits them in ascending order. False if they cannot be read, or once `visit` returns false. */
bool mappings_each(bool (*visit)(const struct mapping *mapping, void *data), void *data);
