/* Finds the fewest faults that still give one finding. */
#pragma once

#include "chaos/runs.h"

/* Shrinking one finding stops after this many runs. */
constexpr int SHRINK_RUN_LIMIT = 400;

/* What stays the same about a finding of `trial` while faults are taken away. It is interned. */
const char *symptom_of(const struct trial *trial, const struct finding *finding);

/* The finding of `trial` that has `symptom`, or NULL. */
const struct finding *symptom_find(const struct trial *trial, const char *symptom);

/* Sets `*shrunk` to a run with `symptom` from which no one fault can be left out, time allowing.
 * It has been made alone, with fixed rules that all fire, or with the rules and seed of `run` if
 * no fixed ones give it. NULL if the finding did not repeat. Free it with run_free(). */
[[nodiscard]] bool shrink(const struct chaos *chaos, const struct chaos_run *run,
                          const char *symptom, struct chaos_run **shrunk, struct error *err);
