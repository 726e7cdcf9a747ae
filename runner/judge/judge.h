/* Gives a run its verdict, findings and notes. It depends on nothing but the baseline and the
 * outcome, and any number of faults may have fired. */
#pragma once

#include "engine/baseline.h"

/* Returns a trial in which all is filled but `spec`, `test` and `rank`. Its function, error, site
 * and stack are those of the first fault, and NULL if none fired. */
struct trial *judge(const struct baseline *baseline, const struct outcome *outcome,
                    struct symbols *symbols);
