/* One host of the fork engine, and the engine's end of fork_talk.h. */
#pragma once

#include "fork_talk.h"
#include "sweep/running.h"

/* What a host asks of the engine. Trials are named by their place in the plan. */
struct fork_listener {
    /* Whether this host is to run the trial. */
    bool (*reached)(unsigned trial, void *data);
    /* Takes over `outcome`. If that is NULL, `need` says why the trial must be restarted. */
    void (*ended)(unsigned trial, struct outcome *outcome, const char *need, void *data);
    void *data;
};

/* `plan` is of struct fork_trial. */
[[nodiscard]] bool fork_host_start(struct process_pool *pool, const struct batch *batch,
                                   const GArray *plan, const struct fork_listener *listener,
                                   struct error *err);

/* Frees a host's process, once the pool has returned it. */
void fork_host_free(struct process *process);
