/* Keeps the modules, the rules and the route of each entry in step with one another. */
#pragma once

#include "fault/rules.h"

/* Bits for the calls that must reach the dispatcher whether or not a rule names them. */
enum watch {
    WATCH_NOTHING = 0,
    WATCH_RESOURCES = 1, /* the ledger is kept */
    WATCH_LAST_ERROR = 2,
    WATCH_ALL = 4,
};

/* No vendor function and no loader function may be called under this lock. */
void configuration_lock(void);
void configuration_unlock(void);

/* Until this is called, the injector changes no result. What is watched stays watched. */
void configuration_ask(enum watch watch);
bool configuration_is_asked(void);
bool configuration_watches(enum watch watch);

/* Patches new modules. Stops the process if one that is needed cannot be intercepted. */
void configuration_scan(void);

/* Routes every entry again, after a change that routes depend on. Needs the lock. */
void configuration_reroute(void);

/* Takes over the rules of `spec`, and frees it. Rules from RULE_FROM_CONTROL replace those that the
 * process was given before. If one cannot be served, fills `err` and changes nothing. */
[[nodiscard]] bool configuration_add_rules(struct spec *spec, enum rule_origin origin,
                                           struct error *err);

void configuration_remove_rules(enum rule_origin origins);
