/* Turns finished chaos runs into the trials of the report. A failure is shrunk the first time that
 * it is seen; later runs that hold the same faults and fail the same way are counted with it. */
#pragma once

#include "chaos/runs.h"

struct triage {
    const struct chaos *chaos; /* for shrinking */
    struct sweep *sweep;
    GPtrArray *known;    /* struct chaos_run: the shrunk failures */
    GHashTable *covered; /* sites whose fault a passing run has survived */
    GHashTable *noted;   /* the symptoms of notes */
};

void triage_init(struct triage *triage, const struct chaos *chaos, struct sweep *sweep);
void triage_clear(struct triage *triage);

/* Adds one trial for `run`, or one for each different failure in it. */
[[nodiscard]] bool triage_add(struct triage *triage, struct chaos_run *run, struct error *err);
