/* Tells everyone of a fault, before it takes effect: stderr, the log and `gpufault run`. */
#pragma once

#include "rules/live_rule.h"

/* After this many faults of one rule, only the 10th, the 100th and so on get a line. */
constexpr int ANNOUNCED_FAULTS = 5;

/* `ordinal` says which of the rule's faults it is, from 1. */
void announce_fault(const struct live_rule *live, struct invocation *invocation,
                    const struct fault *fault, uint64_t ordinal);
