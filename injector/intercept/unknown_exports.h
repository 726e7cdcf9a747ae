/* Functions of a known library that the catalog lacks. They run untouched and cannot be made to
 * fail, so the user is told of each one that the program calls. */
#pragma once

#include "intercept/module.h"

/* Needs LOCK_ROUTES. */
void unknown_exports_add(struct module *module);

/* The observer hears of each as the program first calls it, and at once of the latest so far. There
 * is one observer at most. */
void unknown_exports_observe(void (*observer)(const char *name));
