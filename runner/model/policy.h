/* What fails a sweep besides its findings: --strict and --fail-on. */
#pragma once

#include "model/model.h"

struct policy {
    bool strict;
    bool forbidden[FINDING_KIND_COUNT];
};

/* Adds the verdicts and kinds in `words`, separated by commas or spaces. */
[[nodiscard]] bool policy_forbid(struct policy *policy, const char *words, struct error *err);

/* Whether `trial` has a finding, or would have after policy_apply(). */
bool policy_fails(const struct policy *policy, const struct trial *trial);

/* Makes findings of the notes and the verdict that `policy` forbids. */
void policy_apply(const struct policy *policy, struct trial *trial);

/* Reads the name of a kind as people type it. */
[[nodiscard]] bool finding_kind_parse(const char *word, enum finding_kind *kind, struct error *err);
