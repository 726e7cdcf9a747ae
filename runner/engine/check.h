/* The user's --check command, which says whether a run's result is right. */
#pragma once

#include "engine/engine.h"

/* If the subject has a check and the run exited 0: runs it on the files as they are now, and fills
 * in `outcome`. Fails if the shell cannot start. */
[[nodiscard]] bool check_run(const struct batch *batch, struct outcome *outcome, struct error *err);
