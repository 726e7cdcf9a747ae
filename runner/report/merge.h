/* Joins results: all the shards of one sweep, or whole sweeps of different commands. */
#pragma once

#include "model/model.h"

/* Moves the contents of the `count` sweeps in `parts` to the one that it returns. `names` are for
 * messages. A missing shard is a gap in the result; parts that repeat or do not belong together
 * give NULL after filling `err`. */
struct sweep *sweeps_merge(struct sweep **parts, char **names, size_t count, struct error *err);
