/* Sends each entry point to the cheapest handler that will do. The layers above say what they need
 * to see. */
#pragma once

#include "intercept/module.h"

/* Bits for the calls that must reach the dispatcher whether or not a rule names them. */
enum watch {
    WATCH_ASKED = 1,     /* until something is asked of the injector, it changes no result */
    WATCH_RESOURCES = 2, /* the ledger is kept */
    WATCH_LAST_ERROR = 4,
    WATCH_ALL = 8,
    WATCH_SIMULATED = 16, /* the device may be the simulated one */
    WATCH_FIRST_CALL = 32,
};

void routes_watch(unsigned watches);
void routes_unwatch(unsigned watches);

/* Whether all of `watches` are on. */
bool routes_watches(unsigned watches);

/* The rest need LOCK_ROUTES. */

/* `counter` is that of the function's only rule, if counting is all that a call needs; else NULL.
 * It takes effect at routes_update(). */
void routes_set_rules(enum function_id function, bool has_rules, struct counter *counter);

void routes_update(void);
void routes_add_module(struct module *module);
