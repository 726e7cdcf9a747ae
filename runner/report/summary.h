/* A sweep with what every report says about it worked out once. Writers only read this. */
#pragma once

#include "report/coverage.h"
#include "report/group.h"

/* What a sweep needs in order to pass, besides having no finding. */
struct demands {
    bool allow_incomplete;
    bool has_min_coverage;
    double min_coverage_percent;
};

struct summary {
    const struct sweep *sweep;
    GPtrArray *groups; /* struct group, the new ones first */
    struct coverage coverage;
    GHashTable *clean_runs; /* by test name; "" for none */
    unsigned standings[STANDING_COUNT];
    unsigned verdicts[VERDICT_COUNT];
    unsigned engines[ENGINE_COUNT];
    unsigned unjudged;   /* trials for which trial_is_in_doubt() */
    char *no_pass;       /* why this is no pass even without findings, or NULL */
    bool may_be_allowed; /* --allow-incomplete would lift `no_pass` */
    char *low_coverage;  /* how --min-coverage was missed, or NULL */
};

/* `sweep` must outlive the summary. */
void summary_init(struct summary *summary, const struct sweep *sweep,
                  const struct demands *demands);
void summary_clear(struct summary *summary);

bool summary_passes(const struct summary *summary);

/* Free the results of these with g_free(). */

/* "2 findings, 1 accepted, 3 notes", with what else a reader must not miss. */
char *summary_headline(const struct summary *summary);

/* "12 trials on the simulated device in 0.4 s (12 by restart)" */
char *summary_effort(const struct summary *summary);
