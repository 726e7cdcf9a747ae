/* Whether one rule fires at a call that has passed its filters, and with what fault. */
#pragma once

#include "rules/live_rule.h"

/* A fault that is to be injected, with what it needs from a rule that may be gone by then. */
struct selection {
    struct fault fault;
    bool removes_device;
    unsigned options;
    uint64_t delay_ns;
};

/* Reading first keeps the cache line shared between threads. */
static inline void raise_flag(atomic_bool *flag)
{
    if (!atomic_load_explicit(flag, memory_order_relaxed))
        *flag = true;
}

/* Makes the rule count from now. */
void firing_restart(struct live_rule *live);

/* Counts the call. Returns its number if it is to fail, and else 0. */
uint64_t firing_count(struct live_rule *live);

/* Announces the fault and fills `selection`, unless the rule has had its share of faults. */
bool firing_begin(struct live_rule *live, struct invocation *invocation, uint64_t number,
                  struct selection *selection);

/* Must follow, once the selected fault has left its state behind. */
void firing_settle(const struct selection *selection);

/* Waits until other threads' faults have done so, so that undoing that state is final. */
void firing_await_all(void);

void firing_after_fork_in_child(void);
