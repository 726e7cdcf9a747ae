/* Diverts functions of one module to their hooks. */
#pragma once

#include "arch/hook.h"

#include <stddef.h>

/* A patched function, or one that could not be patched. */
struct entry {
    struct hook hook; /* first, so that a hook's address is its entry's */
    uint8_t *address;
    const struct symbol *symbol; /* NULL for an export that the catalog lacks, */
    const char *unknown_name;    /* which has this instead */
    struct module *module;
    const char *problem; /* why it is not intercepted, or NULL */
};

/* Executable memory that holds the detours. */
struct patch {
    uint8_t *detours;
    size_t size;
};

/* Patches `count` entries, at least one, with every handler set to the original. An entry
 * that cannot be patched gets its `problem`. */
struct patch patch_apply(struct entry *entries, size_t count);

/* Sends the calls of one other `function` to `handler`, which can go on to entry->hook.original.
 * Returns NULL, or why that cannot be done. */
[[nodiscard]] const char *patch_divert(struct entry *entry, void *function, void (*handler)(void));

/* Whether the code at the entry is still the code that `patch` changed. */
bool patch_is_in_place(const struct patch *patch, const struct entry *entry);

/* For a module that has been unloaded. */
void patch_free(struct patch *patch);
