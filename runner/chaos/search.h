/* A whole set of chaos runs: for each command, the clean runs and then the seeded ones. */
#pragma once

#include "sweep/harness.h"

constexpr int CHAOS_RUN_LIMIT = 1000000;

struct search_options {
    struct sweep_options sweep; /* of `plan`, only the shard and the functions */
    const char *spec;           /* NULL for the default mix */
    uint64_t first_seed;        /* each run has the next */
    unsigned runs;              /* for each command, over all shards; 0 to spend the budget */
};

/* Fills `sweep`. An interrupt is no failure, but a gap. */
[[nodiscard]] bool search_run(struct suite *suite, const struct search_options *options,
                              struct sweep *sweep, struct error *err);
