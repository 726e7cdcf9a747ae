/* Runs a command with any rules, and has the sweep's judge say how each run went. */
#pragma once

#include "recording/replay.h"
#include "sweep/harness.h"

struct chaos {
    struct harness harness;
    GHashTable *site_stacks; /* by site id */
};

struct chaos_run {
    char *spec;
    char *seed; /* may be NULL */

    /* NULL if it never started or was cut off. --strict and --fail-on have been applied. */
    struct trial *trial;
    GArray *faults;     /* struct logged_fault */
    bool has_processes; /* more than one of them made GPU calls */
};

/* An array that owns its runs. */
GPtrArray *runs_new(void);

/* Takes over both strings. */
struct chaos_run *runs_add(GPtrArray *runs, char *spec, char *seed);
void run_free(struct chaos_run *run);

/* Makes `runs` in order, several at once. `ended` sees each that ends, and returns whether more
 * should start. Fails if the command cannot start. */
[[nodiscard]] bool runs_make(const struct chaos *chaos, GPtrArray *runs,
                             bool (*ended)(const struct chaos_run *run, void *data), void *data,
                             struct error *err);

static inline const struct logged_fault *run_fault(const struct chaos_run *run, unsigned index)
{
    return &g_array_index(run->faults, struct logged_fault, index);
}
