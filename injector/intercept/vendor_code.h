/* Which addresses are NVIDIA's code, from which calls are nested. */
#pragma once

#include <stdint.h>

/* These two need LOCK_ROUTES. Adding fails when there are too many stretches. */
bool vendor_code_add(uintptr_t start, uintptr_t end);
void vendor_code_remove(uintptr_t start);

/* Needs no lock. Remembers a "no" in hook_thread, where hook_count() finds it. */
bool vendor_code_holds(const void *address);
