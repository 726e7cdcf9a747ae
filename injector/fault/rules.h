/* The rules in force, with their counters. Changing them needs the configuration lock. */
#pragma once

#include "arch/x86_64/hook.h"
#include "invocation.h"
#include "spec.h"
#include "tally.h"

#include <pthread.h>

/* Bits. */
enum rule_origin {
    RULE_FROM_SPEC = 1,
    RULE_FROM_CONTROL = 2,
    RULE_FROM_TEST = 4, /* gf_arm() */
    RULE_FROM_LOOP = 8, /* GF_FOR_EACH_FAULT */
    RULE_FROM_ANYWHERE = 15,
};

struct live_rule {
    struct rule rule;
    struct counter *counter;
    enum rule_origin origin;
    size_t position;              /* in its spec */
    struct tallied_rule *tallied; /* where `gpufault run` looks for a fault, or NULL */
    pthread_t thread;             /* that added it */
    uint64_t start_ns;
    _Atomic uint64_t fired;
    /* For saying why it never fired. */
    atomic_bool was_filtered, was_overtaken;
};

/* A fault that is to be injected, with what it needs from a rule that may be gone by then. */
struct selection {
    struct fault fault;
    unsigned options;
    uint64_t delay_ns;
};

[[nodiscard]] bool rules_have_room(const struct spec *spec, enum rule_origin replaced,
                                   struct error *err);

/* Drops the rules from `replaced`, and moves those of `spec` in. */
void rules_replace(enum rule_origin replaced, struct spec *spec, enum rule_origin origin);

void rules_each(enum rule_origin origins, void (*visit)(const struct live_rule *, void *data),
                void *data);

bool rules_name(enum function_id function);

/* The counter of the function's only rule, if counting is all that a call needs. Else NULL. */
struct counter *rules_sole_counter(enum function_id function);

/* Whether one of NVIDIA's libraries has called a function of this rule. */
bool rules_saw_nested(const struct rule *rule);

/* Counts the call for every rule that matches it. If one fires, announces that and fills
 * `selection`. `counted` is a counter that has already given the call `number`, or NULL. */
bool rules_select(struct invocation *invocation, const struct counter *counted, uint64_t number,
                  struct selection *selection);

/* Must follow, once the selected fault has left its state behind. */
void rules_settle(const struct selection *selection);

/* Waits until other threads' faults have done so, so that undoing that state is final. */
void rules_await_faults(void);

/* Has the rules from the spec count as if it had seen this many calls. */
void rules_count_earlier_calls(uint64_t calls);

/* While the depth is above 0, no rule counts or fires. */
extern atomic_uint rules_pause_depth;

/* The configuration lock was held across the fork, so no change was under way. */
void rules_after_fork_in_child(void);
