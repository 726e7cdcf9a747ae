/* The rules in force, with their counters. Changing them needs LOCK_ROUTES. */
#pragma once

#include "rules/firing.h"

[[nodiscard]] bool rules_have_room(const struct spec *spec, enum rule_origin replaced,
                                   struct error *err);

/* Drops the rules from `replaced`, and moves those of `spec` in. */
void rules_replace(enum rule_origin replaced, struct spec *spec, enum rule_origin origin);

void rules_each(enum rule_origin origins, void (*visit)(const struct live_rule *, void *data),
                void *data);

/* Whether one of NVIDIA's libraries has called a function of this rule. */
bool rules_saw_nested(const struct rule *rule);

/* Counts the call for every rule that matches it. If one fires, announces that and fills
 * `selection`. */
bool rules_select(struct invocation *invocation, struct selection *selection);

/* Has the first rule of the spec count as if it had seen this many calls. */
void rules_count_earlier_calls(uint64_t calls);

/* While the depth is above 0, no rule counts or fires. */
extern atomic_uint rules_pause_depth;

/* The configuration lock was held across the fork, so no change was under way. */
void rules_after_fork_in_child(void);
