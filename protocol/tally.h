/* What all the processes under one `gpufault run` tell it, in shared memory that outlives them. */
#pragma once

#include "spec.h"

#include <stdatomic.h>

constexpr int TALLY_NAME_SLOTS = 4096;

struct tallied_rule {
    _Atomic uint64_t fired; /* the most faults in one process */
    atomic_bool has_matched;
};

struct tally {
    uint64_t magic;
    uint64_t spec_hash; /* a process with other rules leaves `rules` alone */
    bool checks_leaks;

    atomic_bool has_injector;    /* some process loaded the injector */
    atomic_bool has_gpu_library; /* some process loaded a GPU library */
    atomic_bool has_failed;      /* some process could not do what was asked, and said why */
    atomic_bool has_leaked;
    struct tallied_rule rules[SPEC_MAX_RULES];

    /* How many processes have had each name, by the name's hash. */
    atomic_uint name_counts[TALLY_NAME_SLOTS];
};

/* Makes a tally that goes away with this process, and writes to `path` how others can open it. */
struct tally *tally_create(const struct spec *spec, char path[64], struct error *err);

/* NULL if `path` is no tally, as on another machine of a cluster. */
struct tally *tally_open(const char *path);

/* Raises one of `fired` to `count`. */
void tally_raise(_Atomic uint64_t *fired, uint64_t count);

/* Whether the tally was made for these rules. */
bool tally_is_for(const struct tally *tally, const struct spec *spec);
