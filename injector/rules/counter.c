#include "rules/counter.h"

#include <sys/param.h>

constexpr uint64_t MAX_TOKENS_AT_ONCE = 1 << 16;

/* Hooks reach these with no lock, so they are never freed, and are reused in turn. */
static struct counter counters[COUNT_LIMIT];
static bool is_taken[COUNT_LIMIT];

void count_open(struct call_count *count)
{
    static size_t next;

    while (is_taken[next])
        next = (next + 1) % COUNT_LIMIT;
    *count = (struct call_count){.counter = &counters[next]};
    is_taken[next] = true;
    next = (next + 1) % COUNT_LIMIT;
}

void count_close(struct call_count *count)
{
    count_restart(count, 0);
    is_taken[count->counter - counters] = false;
}

void count_restart(struct call_count *count, uint64_t calls)
{
    for (uint32_t shards = count->stocked; shards; shards &= shards - 1)
        count->counter->shards[__builtin_ctz(shards)].tokens = 0;
    *count = (struct call_count){
        .counter = count->counter, .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP, .issued = calls};
}

void counter_give(struct counter *counter, int64_t tokens)
{
    _Atomic int64_t *own = counter_own_tokens(counter);
    int64_t had = *own;

    while (!atomic_compare_exchange_weak(own, &had, MAX(had, 0) + tokens))
        continue;
}

static uint64_t issue_tokens(struct call_count *count, const struct trigger *trigger,
                             uint64_t stream)
{
    if (count->issued + 1 >= count->quiet_until)
        count->quiet_until = trigger_quiet_until(trigger, stream, count->issued);

    uint64_t tokens = MIN(count->quiet_until - count->issued - 1, MAX_TOKENS_AT_ONCE);

    count->issued += tokens;
    return tokens;
}

/* Takes half of what some shard has left. */
static uint64_t reclaim_tokens(struct call_count *count)
{
    for (uint32_t shards = count->stocked; shards; shards &= shards - 1) {
        _Atomic int64_t *tokens = &count->counter->shards[__builtin_ctz(shards)].tokens;

        for (int64_t had = *tokens; had > 0;)
            if (atomic_compare_exchange_weak(tokens, &had, had / 2))
                return had - had / 2;
    }
    return 0;
}

uint64_t count_call(struct call_count *count, const struct trigger *trigger, uint64_t stream)
{
    static atomic_uint threads;

    if (hook_thread.shard_offset == 0)
        hook_thread.shard_offset = (1 + threads++ % (COUNTER_SHARDS - 1)) * sizeof(struct shard);
    if (counter_take(count->counter))
        return 0;
    pthread_mutex_lock(&count->lock);

    uint64_t tokens = issue_tokens(count, trigger, stream), number = 0;

    if (tokens == 0)
        tokens = reclaim_tokens(count);
    if (tokens == 0)
        number = ++count->issued;
    if (tokens > 1) {
        count->stocked |= 1U << hook_thread.shard_offset / sizeof(struct shard);
        counter_give(count->counter, (int64_t)tokens - 1);
    }
    pthread_mutex_unlock(&count->lock);
    return number;
}

uint64_t count_total(const struct call_count *count)
{
    pthread_mutex_t *lock = (pthread_mutex_t *)&count->lock;

    pthread_mutex_lock(lock);

    uint64_t total = count->issued;

    for (uint32_t shards = count->stocked; shards; shards &= shards - 1) {
        int64_t tokens = count->counter->shards[__builtin_ctz(shards)].tokens;

        total -= MAX(tokens, 0);
    }
    pthread_mutex_unlock(lock);
    return total;
}
