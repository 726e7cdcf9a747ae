/* Runs the program once for each job, as a parent that forks each trial at its site. */
#pragma once

#include "engine/baseline.h"

/* As restart_engine_run(), to which it hands every trial that a fork cannot do exactly. Unless it
 * `insists`, it stops forking where that does not pay. If it does, it says why it restarted. */
[[nodiscard]] bool fork_engine_run(const struct batch *batch, const struct baseline *baseline,
                                   bool insists, struct error *err);
