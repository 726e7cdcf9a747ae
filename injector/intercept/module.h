/* A loaded module that holds GPU code, with its entry points patched. */
#pragma once

#include "call.h"
#include "function_set.h"
#include "intercept/patch.h"
#include "survey.h"

struct module {
    char *path;
    unsigned copy;
    bool has_library[LIBRARY_COUNT];
    struct entry *entries;
    size_t entry_count;
    size_t unknown_count; /* entries after those, for exports that the catalog lacks */
    struct unknown_export *unknown;
    struct patch patch;
    const char *problem; /* why nothing in it is intercepted, or NULL */
    bool is_stripped;
    enum cuda_version version;
    struct function_set shadowed;           /* functions whose code another function shares */
    uint16_t entry_numbers[FUNCTION_COUNT]; /* for each function, 1 + the index of an entry */
};

/* Patches what `survey` found in the module at `base`. NULL if memory ran out. */
struct module *module_create(const struct survey *survey, uintptr_t base, const char *path,
                             unsigned copy);

/* For a module that has been unloaded. */
void module_free(struct module *module);

/* Whether any of its functions is intercepted. */
bool module_has_hooks(const struct module *module);

/* False for a fresh copy of the same file at the same address. */
bool module_is_patched(const struct module *module);

/* An intercepted entry of the function, or NULL. */
const struct entry *module_entry(const struct module *module, enum function_id function);

/* Whether the module lets every call of these functions be seen. If not, `err` says why. */
[[nodiscard]] bool module_intercepts(const struct module *module,
                                     const struct function_set *functions, struct error *err);
