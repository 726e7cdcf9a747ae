/* Chooses the trials of a sweep from its clean run. It starts nothing. */
#pragma once

#include "engine/baseline.h"
#include "function_set.h"

enum depth { DEPTH_QUICK, DEPTH_NORMAL, DEPTH_THOROUGH };

/* A thorough sweep fails this many calls of a site one by one, and then its last. */
constexpr int THOROUGH_CALL_LIMIT = 100;

struct plan_options {
    enum depth depth;
    struct function_set functions;
    char **modules, **skipped_modules; /* globs for file names; either may be NULL */
    int rank;                          /* NO_RANK for each in turn */
    unsigned shard, shard_count;       /* from 1; 0 and 0 for the whole */
};

struct planned_trial {
    char *spec;
    const struct site_total *total; /* in the baseline */
    GPtrArray *stack;
    int rank; /* that the spec names, or NO_RANK */
    int error;
    uint64_t call; /* the first of the site's calls that fails, from 1 */
    bool persists; /* and so do all later ones */
    bool is_sticky;
    /* Trials of a lower tier say more, and are run first. Each site has one of tier 0. */
    unsigned tier;
};

/* Returns this shard's trials, lowest tier first, in an array that owns them. Lists every site in
 * `sweep`, and adds all the shards' trials to its digest. */
GPtrArray *plan_make(const struct baseline *baseline, const struct plan_options *options,
                     struct symbols *symbols, const char *test, struct sweep *sweep);

/* Adds to `plan` what is worth trying now that the program has recovered from `planned`. */
void plan_follow_recovery(GPtrArray *plan, const struct planned_trial *planned,
                          const struct plan_options *options);
