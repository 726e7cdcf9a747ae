/* The GPU modules of this process.  */
#pragma once

#include "intercept/module.h"

/* `attached` is told of each module under LOCK_ROUTES, or of why one cannot be taken in. */
void modules_start(void (*attached)(struct module *), void (*refused)(const struct error *));

/* Patches the modules that were loaded since the last scan, and forgets those that were unloaded.
 */
void modules_scan(void);

/* The module with this copy number, or NULL. Needs LOCK_ROUTES, unless the module is in use. */
struct module *modules_get(unsigned copy);

/* One past the highest copy number that was ever used. Needs no lock. */
unsigned modules_limit(void);

#define FOR_EACH_MODULE(module)                                                                    \
    for (unsigned copy = 0; copy < modules_limit(); copy++)                                        \
        for (struct module * (module) = modules_get(copy); module; (module) = nullptr)

/* Whether the process has ever held this library. Needs no lock. */
bool modules_have_had(enum library_id library);
