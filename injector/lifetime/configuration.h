/* Keeps the modules and the rules in step: no rule is in force that some module cannot serve. */
#pragma once

#include "intercept/routes.h"
#include "rules/rules.h"

void configuration_start(void);

/* Turns on WATCH_ASKED and `watches`. Stops the process if a module that is needed is not whole. */
void configuration_ask(unsigned watches);

/* Takes over the rules of `spec`, and frees it. Rules from RULE_FROM_CONTROL replace those that the
 * process was given before. If one cannot be served, fills `err` and changes nothing. */
[[nodiscard]] bool configuration_add_rules(struct spec *spec, enum rule_origin origin,
                                           struct error *err);

void configuration_remove_rules(enum rule_origin origins);
