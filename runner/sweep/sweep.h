/* A whole sweep: for each command, the plan, the trials and their confirmation. */
#pragma once

#include "sweep/harness.h"

/* Fills `sweep`. Fails if there is nothing to judge. */
[[nodiscard]] bool sweep_run(struct suite *suite, const struct sweep_options *options,
                             struct sweep *sweep, struct error *err);
