/* The kinds of trial, as a table: where each applies, and the rule that it injects. */
#pragma once

#include "recording/recordings.h"

/* A thorough sweep fails this many calls of a site one by one, and then its last. */
constexpr int THOROUGH_CALL_LIMIT = 100;

/* What the kinds need to know of a site. */
struct target {
    uint64_t site;
    uint64_t path; /* equal for sites that take the same way through the user's code */
    const struct function *function;
    GPtrArray *stack;
    int rank;       /* NO_RANK unless the job has several */
    int error;      /* its likeliest there */
    uint64_t calls; /* that it can be counted on to get in one process */
    uint64_t early_query;
    unsigned flags;     /* SITE_* */
    bool is_scripted;   /* a Python package makes the call */
    bool is_unscripted; /* a Python package makes it on a thread of its own */
    bool is_first;      /* the first call of the runtime or the driver */
    bool is_last_rank;
    bool is_waited_for; /* the last launch before a call that would show its failure */
};

/* Trials of a lower tier say more, and are run first. */
enum tier {
    TIER_FIRST,
    TIER_OTHER_KIND,
    TIER_LATER_CALL,
    TIER_THOROUGH,
    TIER_FOLLOW_UP, /* only if the plain trial of that call went on to allocate again, or if
                       thorough */
};

/* The fields of a rule, but for those that name its site. */
struct injection {
    uint64_t call;
    const char *word; /* for the error; if NULL, `error` as a number */
    int error;
    const char *option; /* or NULL */
};

struct kind {
    const char *name; /* NULL for the plain one */
    enum tier tier;
    bool is_for_scripts; /* and for nothing else; it is then tried once for each line */
    /* Changes `injection`, which is the plain one, for the kind's `number`th trial at `target`,
     * from 0. Returns false if there is no such trial. */
    bool (*choose)(const struct target *target, unsigned number, struct injection *injection);
};

/* It ends with one that has no `choose`. */
extern const struct kind kinds[];
