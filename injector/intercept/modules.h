/* The GPU modules of this process. Unless it says otherwise, a function here needs the caller to
 * hold the configuration lock. */
#pragma once

#include "intercept/module.h"

/* Patches the modules that were loaded since the last scan, telling `attached` of each, and forgets
 * those that were unloaded. */
[[nodiscard]] bool modules_scan(void (*attached)(struct module *), struct error *err);

/* The module with this copy number, or NULL. Needs no lock while the module is in use. */
struct module *modules_get(unsigned copy);

/* One past the highest copy number that was ever used. Needs no lock. */
unsigned modules_limit(void);

#define FOR_EACH_MODULE(module)                                                                    \
    for (unsigned copy = 0; copy < modules_limit(); copy++)                                        \
        for (struct module * (module) = modules_get(copy); module; (module) = nullptr)

/* Whether the process has ever held this library. Needs no lock. */
bool modules_have_had(enum library_id library);
