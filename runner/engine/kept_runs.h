/* Keeps the outcomes of runs in a folder, and gives them back in place of running anything, so that
 * the judge can be run again on them. Only the build that wrote them can read them. */
#pragma once

#include "engine/engine.h"

/* From now on, every batch that goes through kept_runs_through() is kept or replayed. */
[[nodiscard]] bool kept_runs_start(const char *folder, bool replays, struct error *err);

typedef bool batch_runner(const struct batch *batch, const void *data, struct error *err);

/* Has `run` make the runs of `batch`, unless they are replayed. */
[[nodiscard]] bool kept_runs_through(const struct batch *batch, batch_runner *run, const void *data,
                                     struct error *err);

/* restart_engine_run() and restart_engine_run_one(), through the above. */
[[nodiscard]] bool kept_runs_restart(const struct batch *batch, struct error *err);
[[nodiscard]] bool kept_runs_restart_one(struct batch batch, const struct request *request,
                                         struct outcome **outcome, struct error *err);
