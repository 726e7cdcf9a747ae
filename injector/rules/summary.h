/* What is said about a rule as it goes out of force. */
#pragma once

#include "rules/rules.h"

/* For a rule that has not fired: says how many calls it saw, and the likely reason. */
void summary_explain(const struct live_rule *live, struct error *explanation);

/* For rules_each(). Says that the rule never fired, or how often if that was not announced. */
void summary_say(const struct live_rule *live, void *unused);
