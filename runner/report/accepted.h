/* Matches the entries of a file of accepted findings with the findings of a sweep, and with its
 * trials that were not judged. */
#pragma once

#include "model/model.h"

#include <jansson.h>

/* Sets or clears `accepted` in every finding and trial. Returns how many entries the sweep shows
 * to be fixed. */
unsigned accepted_mark(const json_t *entries, struct sweep *sweep);

/* Returns entries for all that `sweep` has to accept. Those of `earlier` give their "why", and are
 * kept unless the sweep shows them to be fixed. `*fixed` is how many it does. */
json_t *accepted_collect(const struct sweep *sweep, const json_t *earlier, unsigned *fixed);
