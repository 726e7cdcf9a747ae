/* Gives a run its verdict, findings and notes. It depends on nothing but the baseline and the
 * outcome, and any number of faults may have fired. */
#pragma once

#include "engine/baseline.h"

/* Returns a trial in which all is filled but `spec`, `kind`, `test` and `rank`. Its function,
 * error, site and stack are those of the fault at `site`, or of the first if that is 0; they are
 * NULL if that did not fire. */
struct trial *judge(const struct baseline *baseline, const struct outcome *outcome, uint64_t site,
                    struct symbols *symbols);

/* Whether a finding of `trial` rests on its output or files, some of which may only show the time.
 */
bool judge_compared_results(const struct trial *trial);
