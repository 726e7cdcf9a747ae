/* One parent of the fork engine, and the engine's end of fork_channel.h. */
#pragma once

#include "engine/running.h"
#include "fork_channel.h"

/* What a parent asks of the engine. Trials are named by their place in the plan. */
struct fork_listener {
    /* Whether this parent is to run the trial. */
    bool (*reached)(unsigned trial, void *data);
    /* Takes over `outcome`. If that is NULL, `need` says why the trial must be restarted. */
    void (*ended)(unsigned trial, struct outcome *outcome, const char *need, void *data);
    void *data;
};

/* `plan` is of struct fork_trial. */
[[nodiscard]] bool fork_parent_start(struct process_pool *pool, const struct batch *batch,
                                     const GArray *plan, const struct fork_listener *listener,
                                     struct error *err);

/* Frees a parent's process, once the pool has returned it. */
void fork_parent_free(struct process *process);
