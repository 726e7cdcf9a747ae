/* Runs a trial again, alone, before anything that it found is reported. */
#pragma once

#include "sweep/harness.h"

/* Whether `trial` has a finding, or missed its fault. */
bool confirm_is_wanted(const struct harness *harness, const struct trial *trial);

/* Runs `planned` again, unless all that `*trial` found is among the causes in `confirmed`. Leaves
 * in `*trial`, which it may replace, only what happened twice. */
[[nodiscard]] bool confirm_trial(const struct harness *harness, GHashTable *confirmed,
                                 const struct planned_trial *planned, struct trial **trial,
                                 struct error *err);

/* Restarts a trial that was forked, and sets `*is_alike` to whether it is judged the same. */
[[nodiscard]] bool confirm_fork(const struct harness *harness, const struct planned_trial *planned,
                                const struct trial *trial, bool *is_alike, struct error *err);
