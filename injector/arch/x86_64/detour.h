/* The machine code that diverts one function to its hook. */
#pragma once

#include "hook.h"

#include <stddef.h>

constexpr int DETOUR_BYTES = 64;      /* of code beside the module, for each function */
constexpr int DETOUR_PATCH_BYTES = 5; /* overwritten at the function's entry */

/* How far a detour may be from its function, and from whatever that refers to. */
static const uintptr_t detour_reach_bytes = 0x7fff0000;

/* Fills `detour` with a jump to the hook's handler and a moved copy of the function's first
 * instructions, and sets hook->original. Returns NULL, or why that is impossible. */
const char *detour_build(uint8_t *detour, struct hook *hook, const uint8_t *function);

/* Overwrites the function's entry, which must be writable. */
void detour_install(const uint8_t *detour, uint8_t *function);

/* Where the jump at `function` leads, or NULL if there is none. */
const void *detour_of(const uint8_t *function);
