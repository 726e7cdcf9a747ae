/* The trials of a batch as the fork engine sees them: which have been forked, which wait for a
 * sample, and which must be restarted. */
#pragma once

#include "engine/baseline.h"
#include "engine/engine.h"
#include "fork_channel.h"

enum attempt_state {
    ATTEMPT_WAITING, /* for a parent to reach it */
    ATTEMPT_TAKEN,   /* by a parent, or held back since */
    ATTEMPT_GIVEN_UP,
    ATTEMPT_DONE,
};

struct attempt {
    struct fork_trial trial;
    const struct request *request;
    enum attempt_state state;
    const char *need;        /* interned: why it is restarted, unless it is done */
    struct outcome *outcome; /* while it is held back */
};

/* Returns one for each request, in their order. Free the array with g_free(). */
struct attempt *attempts_new(const struct batch *batch, const struct baseline *baseline);

/* Those that wait, in the order of a parent's plan. */
GPtrArray *attempts_waiting(struct attempt *attempts, size_t count);

/* Frees its outcome. */
void attempt_give_up(struct attempt *attempt, const char *need);

/* Says on standard error how many will be restarted, and why. */
void attempts_say_needs(const struct attempt *attempts, size_t count);
