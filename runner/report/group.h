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
    int rank;                  /* the lowest is the first to fix */
};

/* Returns the groups of `sweep`, which must outlive them, by standing, rank, file and line. */
GPtrArray *groups_gather(const struct sweep *sweep);
