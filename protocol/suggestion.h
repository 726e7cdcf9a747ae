/* Finds the known word nearest to a mistyped one. */
#pragma once

#include "error.h"

struct suggestion {
    const char *typed;
    const char *best; /* NULL while nothing is near enough */
    unsigned distance;
};

struct suggestion suggestion_start(const char *typed);

/* `known` must outlive the suggestion. */
void suggestion_consider(struct suggestion *suggestion, const char *known);

/* Adds "did you mean" to `err`, or `otherwise` if nothing was near. Returns false. */
bool suggestion_append(const struct suggestion *suggestion, const char *prefix,
                       const char *otherwise, struct error *err);
