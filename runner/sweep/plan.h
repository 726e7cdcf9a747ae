/* Chooses the trials of a sweep, from its clean runs and from how earlier trials went. It starts
 * nothing. */
#pragma once

#include "coverage/changes.h"
#include "engine/baseline.h"
#include "function_set.h"
#include "sweep/kinds.h"

enum depth { DEPTH_QUICK, DEPTH_NORMAL, DEPTH_THOROUGH };

struct plan_options {
    enum depth depth;
    struct function_set functions;
    char **modules, **skipped_modules; /* globs for file names; either may be NULL */
    const struct changes *changes;     /* NULL unless only changed lines are swept */
    int rank;                          /* NO_RANK for each in turn */
    unsigned shard, shard_count;       /* from 1; 0 and 0 for the whole */
};

struct planned_trial {
    char *spec;
    struct target target; /* of its last rule */
    const char *kind;
    enum tier tier;
    int error;
    uint64_t call;
    unsigned faults; /* how many rules it has */
};

/* The plan for one command. Fill in all but `trials`. */
struct plan {
    const struct baseline *baseline;
    const struct plan_options *options;
    struct symbols *symbols;
    const char *test;
    struct sweep *sweep;
    GHashTable *tried; /* a set of numbers that all the commands of a sweep share */
    GPtrArray *trials; /* struct planned_trial; free it with g_ptr_array_unref() */
};

/* Makes this shard's trials, lowest tier first. Lists every site in the sweep, and adds all the
 * shards' to its digest. */
void plan_make(struct plan *plan);

/* Adds what is worth trying now that `planned` has had this outcome and this verdict. */
void plan_follow(struct plan *plan, const struct planned_trial *planned,
                 const struct outcome *outcome, const struct trial *trial);
