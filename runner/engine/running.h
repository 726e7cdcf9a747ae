/* A fresh process of the command, with a folder for its recordings and a watchdog. */
#pragma once

#include "engine/engine.h"

struct running {
    const struct batch *batch;
    char *folder;
    struct watchdog watchdog;
    double next_look_s;
};

/* Makes the folder. Release `running` with running_clear(). */
[[nodiscard]] bool running_init(struct running *running, const struct batch *batch,
                                struct error *err);
void running_clear(struct running *running);

/* Completes `options`, which has the callbacks, and starts the process. Its data is `running`. */
[[nodiscard]] bool running_start(struct running *running, struct process_pool *pool,
                                 const struct request *request, struct process_options options,
                                 struct error *err);

/* The usual callback: it ends a process that hangs, or whose time is up. */
void running_poll(struct process *process);

/* Fails for a run that had more processes than can be recorded. */
[[nodiscard]] bool running_is_within_limits(const struct running *running, struct error *err);

/* The outcome of a process that has ended, and whose recordings are in `folder`. `trial_files` is
 * the store of a forked trial, or NULL. */
struct outcome *running_outcome(const struct process *process, const char *folder,
                                struct store *trial_files);
