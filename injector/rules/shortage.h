/* The options `stays` and `retries`: allocations that fail because an earlier one was made to. */
#pragma once

#include "base/invocation.h"
#include "rule.h"

#include <stdatomic.h>

constexpr int OPTIONS_OF_SHORTAGE = OPTION_STAYS | OPTION_RETRIES;

/* Of one rule. */
struct shortage {
    atomic_uint kinds; /* a bit for each kind of memory that stays short */
    uint64_t serial;   /* tells this rule's retries from those of a rule that is gone */
};

/* Before the rule's first call, and again whenever it starts over. */
void shortage_clear(struct shortage *shortage);

/* Adds the functions that a shortage can fail. */
void shortage_add_functions(struct function_set *functions);

/* A rule with `options` has just failed this call. */
void shortage_begin(struct shortage *shortage, unsigned options, struct invocation *invocation);

/* Whether the call must fail too. */
bool shortage_holds(const struct shortage *shortage, struct invocation *invocation);
