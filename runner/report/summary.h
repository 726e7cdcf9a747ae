/* A sweep with what every report says about it worked out once. Writers only read this. */
#pragma once

#include "report/coverage.h"
#include "report/group.h"

struct summary {
    const struct sweep *sweep;
    GPtrArray *groups;      /* struct group, the new ones first */
    GPtrArray *sites;       /* struct covered_site */
    GHashTable *clean_runs; /* by test name; "" for none */
    unsigned standings[STANDING_COUNT];
    unsigned verdicts[VERDICT_COUNT];
    unsigned engines[ENGINE_COUNT];
    unsigned site_states[COVERAGE_STATE_COUNT];
    unsigned sites_judged; /* in at least one trial */
    const char *no_pass;   /* why this is no pass even without findings, or NULL */
};

/* `sweep` must outlive the summary. */
void summary_init(struct summary *summary, const struct sweep *sweep);
void summary_clear(struct summary *summary);

/* Free the results of these with g_free(). */

/* "2 findings, 1 accepted, 3 notes", with what else a reader must not miss. */
char *summary_headline(const struct summary *summary);

/* "12 trials on the simulated device in 0.4 s (12 by restart)" */
char *summary_effort(const struct summary *summary);
