/* Which lines of the program had their error path tried, and how that went. */
#pragma once

#include "model/model.h"

/* From worst to best. A line has the worst state of its sites. */
enum coverage_state {
    COVERAGE_FINDING,
    COVERAGE_ACCEPTED,
    COVERAGE_UNJUDGED,
    COVERAGE_UNTRIED,
    COVERAGE_CLEAN,
    COVERAGE_STATE_COUNT
};

struct covered_site {
    const char *function;
    const GPtrArray *stack;
    const struct frame *frame; /* the user's; NULL if there is no stack */
    const char *skipped;
    enum coverage_state state;
    GPtrArray *trials; /* const struct trial */
};

/* Returns a `struct covered_site` for each site of `sweep`, which must outlive them, by file and
 * line. A site that several tests reach is listed once. */
GPtrArray *coverage_gather(const struct sweep *sweep);

enum coverage_state trial_state(const struct trial *trial);
