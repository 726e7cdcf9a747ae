#include "rules/firing.h"

#include "base/process.h"
#include "hash.h"
#include "rules/announce.h"

#include <time.h>

static atomic_uint unsettled_faults;

static uint64_t now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

void firing_restart(struct live_rule *live)
{
    count_restart(&live->count, 0);
    live->fired = 0;
    shortage_clear(&live->shortage);
    live->start_ns = now_ns();
}

uint64_t firing_count(struct live_rule *live)
{
    const struct rule *rule = &live->rule;
    uint64_t number =
        count_call(&live->count, &rule->trigger, hash_step(process_stream(), live->position));

    if (live->tallied)
        raise_flag(&live->tallied->has_matched);
    return number > rule->after_calls &&
                   (rule->after_ns == 0 || now_ns() - live->start_ns >= rule->after_ns)
               ? number
               : 0;
}

/* Returns which of the rule's faults this is, or 0 if it has had its share. */
static uint64_t take_fault(struct live_rule *live)
{
    uint64_t limit = live->rule.options & OPTION_MAX ? live->rule.max_faults : UINT64_MAX;
    uint64_t fired = live->fired;

    while (fired < limit)
        if (atomic_compare_exchange_weak(&live->fired, &fired, fired + 1))
            return fired + 1;
    return 0;
}

/* A delayed call is still under way after a reset, and then fails as any later call might. */
static bool is_awaited(const struct selection *selection)
{
    return (selection->fault.sticky || selection->fault.deferred || selection->fault.lasts) &&
           !(selection->options & (OPTION_DELAY | OPTION_HANG));
}

void firing_settle(const struct selection *selection)
{
    if (is_awaited(selection))
        unsettled_faults--;
}

void firing_await_all(void)
{
    while (unsettled_faults > 0)
        sched_yield();
}

bool firing_begin(struct live_rule *live, struct invocation *invocation, uint64_t number,
                  struct selection *selection)
{
    const struct function *function = call_function(&invocation->call);
    const struct rule *rule = &live->rule;
    uint64_t ordinal = take_fault(live);

    if (ordinal == 0)
        return false;
    *selection = (struct selection){
        .fault.error = rule_error_code(rule, function),
        .fault.number = number,
        .fault.sticky = rule_is_sticky(rule, function),
        .fault.deferred = rule->options & (OPTION_ASYNC | OPTION_TRAP),
        .fault.poisoned = rule->options & OPTION_POISON,
        .fault.lasts = rule->options & OPTIONS_OF_SHORTAGE || rule_removes_device(rule, function),
        .fault.kills = rule->options & OPTION_KILL,
        .removes_device = rule_removes_device(rule, function),
        .options = rule->options,
        .delay_ns = rule->delay_ns,
    };
    if (is_awaited(selection))
        unsettled_faults++;
    shortage_begin(&live->shortage, rule->options, invocation);
    announce_fault(live, invocation, &selection->fault, ordinal);
    return true;
}

void firing_after_fork_in_child(void)
{
    unsettled_faults = 0;
}
