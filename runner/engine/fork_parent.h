/* One parent of the fork engine, and the engine's end of fork_channel.h. */
#pragma once

#include "engine/engine.h"
#include "process/process.h"

/* How a forked trial has ended. */
struct fork_result {
    struct outcome *outcome; /* NULL if it must be restarted, */
    const char *need;        /* and then why */
    bool is_wrapped;         /* the command itself is another process, which has not seen it end */
};

/* What a parent asks of the engine. Trials are named by their place in the plan. */
struct fork_listener {
    /* Whether this parent is to run the trial. */
    bool (*reached)(unsigned trial, void *data);
    /* Takes over the outcome. */
    void (*ended)(unsigned trial, struct fork_result result, void *data);
    void *data;

    double limit_s; /* a trial that takes longer is restarted */

    /* Either of these ends every parent. */
    bool must_stop;
    bool has_failed; /* set by a parent, which has filled `err` */
    struct error *err;
};

/* `plan` is of struct fork_trial. */
[[nodiscard]] bool fork_parent_start(struct process_pool *pool, const struct batch *batch,
                                     const GArray *plan, struct fork_listener *listener);

/* Frees a parent's process, once the pool has returned it. Returns the status that the parent has
 * exited with (128 + N for signal N), or -1 if it was killed or has forked nothing. */
int fork_parent_finish(struct process *process);
