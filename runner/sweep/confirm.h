/* Runs a trial again, alone, before anything that it found is reported. */
#pragma once

#include "sweep/harness.h"

/* Whether `trial` has a finding, or missed its fault. */
bool confirm_is_wanted(const struct harness *harness, const struct trial *trial);

/* Runs `request` again, unless all that `*trial` found is among the causes in `confirmed`. Leaves
 * in `*trial`, which it may replace, only what happened twice. */
[[nodiscard]] bool confirm_trial(const struct harness *harness, GHashTable *confirmed,
                                 const struct request *request, struct trial **trial,
                                 struct error *err);
