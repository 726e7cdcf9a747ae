#include "rules/history.h"

#include "base/lock.h"
#include "rules/rules.h"
#include "stack/site.h"

static atomic_bool is_kept;
static _Atomic uint64_t calls[FUNCTION_COUNT];

/* Under LOCK_HISTORY. */
static struct past_fault faults[HISTORY_KEPT_FAULTS];
static _Atomic uint64_t fault_count;

void history_clear(void)
{
    for (unsigned function = 0; function < FUNCTION_COUNT; function++)
        atomic_store_explicit(&calls[function], 0, memory_order_relaxed);
    lock_take(LOCK_HISTORY);
    fault_count = 0;
    lock_release(LOCK_HISTORY);
    is_kept = true;
}

void history_count_call(enum function_id function)
{
    if (is_kept && rules_pause_depth == 0)
        atomic_fetch_add_explicit(&calls[function], 1, memory_order_relaxed);
}

void history_add_fault(struct invocation *invocation, const struct fault *fault)
{
    if (!is_kept)
        return;

    struct past_fault past = {*fault, site_of(invocation), call_function(&invocation->call)};

    lock_take(LOCK_HISTORY);
    if (fault_count < HISTORY_KEPT_FAULTS)
        faults[fault_count] = past;
    fault_count++;
    lock_release(LOCK_HISTORY);
}

uint64_t history_calls(const struct function_set *functions)
{
    uint64_t count = 0;

    FOR_EACH_FUNCTION (function, functions)
        count += calls[function];
    return count;
}

uint64_t history_fault_count(void)
{
    return fault_count;
}

bool history_fault(uint64_t index, struct past_fault *past)
{
    lock_take(LOCK_HISTORY);

    bool is_there = index < fault_count && index < HISTORY_KEPT_FAULTS;

    if (is_there)
        *past = faults[index];
    lock_release(LOCK_HISTORY);
    return is_there;
}
