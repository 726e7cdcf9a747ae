/* Describes the sites of a run for the kinds of trial. */
#pragma once

#include "sweep/kinds.h"

/* Returns a struct target for each of `recordings->totals`, in an array that owns them. `again` is
 * another run of the same command, which may be the same. */
GArray *targets_describe(const struct recordings *recordings, const struct recordings *again,
                         struct symbols *symbols);

/* The same for one site, without what depends on the others. The caller owns its stack. */
struct target target_describe(const struct recordings *recordings, const struct site_total *total,
                              struct symbols *symbols);
