/* The options of a rule. */
#pragma once

#include "rule.h"

/* Whether `field` is meant as an option, and not as an error. */
bool rule_option_resembles(const char *field);

/* Applies one option to `rule`, whose functions and error are already known. An option that suits
 * only some of the functions narrows the rule to those. Returns its bit, or 0 after filling `err`.
 */
unsigned rule_option_parse(struct rule *rule, const char *field, struct error *err);

/* Offers every option's name to a suggestion. */
struct suggestion;
void rule_option_suggest(struct suggestion *suggestion);
