/* Runs a trial again, alone, before anything that it found is reported. */
#pragma once

#include "sweep/judge.h"

struct confirmer {
    const struct baseline *baseline;
    struct symbols *symbols;
    struct batch batch;    /* the subject, patience and deadline of the first runs */
    GHashTable *confirmed; /* causes that have been seen twice; starts as NULL */
};

/* Whether `trial` has a finding, or missed its fault. */
bool confirm_is_wanted(const struct trial *trial);

/* Runs `request` again, unless all that `*trial` found has been confirmed at the same cause. Leaves
 * in `*trial`, which it may replace, only what happened twice. */
[[nodiscard]] bool confirm_trial(struct confirmer *confirmer, const struct request *request,
                                 struct trial **trial, struct error *err);

void confirmer_clear(struct confirmer *confirmer);
