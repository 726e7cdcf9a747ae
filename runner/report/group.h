/* Gathers the findings that have one root cause, so that it is shown once. */
#pragma once

#include "model/model.h"

enum standing { STANDING_NEW, STANDING_ACCEPTED, STANDING_NOTE, STANDING_COUNT };

struct sighting {
    const struct trial *trial;
    const struct finding *finding;
};

struct group {
    enum standing standing;
    const struct frame *frame; /* where the fix belongs; NULL if there is no stack */
    struct sighting lead;      /* the one nearest the root cause */
    GArray *sightings;         /* struct sighting, the lead among them */
};

/* Returns the groups of `sweep`, which must outlive them, by standing, file and line. */
GPtrArray *groups_gather(const struct sweep *sweep);

/* The location of `finding` that is its cause, or NULL if the failed call is. */
const struct location *finding_cause(const struct finding *finding);

/* A string that is equal for frames at one line of source or, failing that, one instruction.
 * `frame` may be NULL. Free it with g_free(). */
char *frame_identity(const struct frame *frame);

/* Orders by file and line, then by module and offset. Either may be NULL. */
int frame_compare(const struct frame *left, const struct frame *right);
