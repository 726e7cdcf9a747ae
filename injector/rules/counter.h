/* Counts a rule's matching calls exactly, without making threads queue.
 *
 * The numbers up to the next one that the trigger selects are handed out in advance, as tokens. The
 * selected number is given only when every token is spent, so the Nth call is still the Nth. */
#pragma once

#include "arch/hook.h"
#include "trigger.h"

#include <pthread.h>

struct call_count {
    struct counter *counter;
    pthread_mutex_t lock; /* the rest is under it, and no other lock is taken under it */
    uint64_t issued;      /* numbers given to calls, or as tokens */
    uint64_t quiet_until; /* no number below this one is selected */
    uint32_t stocked;     /* a bit for each shard that has had tokens */
};

/* At most this many can be open. Opening and closing need LOCK_ROUTES. */
constexpr int COUNT_LIMIT = 2048;

void count_open(struct call_count *count);
void count_close(struct call_count *count);

/* Starts over, as if `calls` had been counted. No other thread may be in count_call(). */
void count_restart(struct call_count *count, uint64_t calls);

/* Counts one call. Returns its number if the trigger selects it, and else 0. */
uint64_t count_call(struct call_count *count, const struct trigger *trigger, uint64_t stream);

uint64_t count_total(const struct call_count *count);

static inline _Atomic int64_t *counter_own_tokens(struct counter *counter)
{
    return &((struct shard *)((char *)counter + hook_thread.shard_offset))->tokens;
}

/* Counts one call, if that takes no more than a token. */
static inline bool counter_take(struct counter *counter)
{
    return atomic_fetch_sub_explicit(counter_own_tokens(counter), 1, memory_order_relaxed) > 0;
}

/* Adds to the calling thread's tokens, as to undo counter_take(). */
void counter_give(struct counter *counter, int64_t tokens);
