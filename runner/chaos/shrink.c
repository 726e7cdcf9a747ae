#include "chaos/shrink.h"

#include "model/intern.h"
#include "process/progress.h"
#include "spec.h"

#include <string.h>

/* Well below what the kernel allows in one variable. */
constexpr int SPEC_LIMIT_BYTES = 64 << 10;

struct shrinking {
    const struct chaos *chaos;
    const char *symptom;
    const struct chaos_run *best;
    struct chaos_run *replay; /* `best`, once that is a run with fixed rules */
    unsigned made;
};

const char *symptom_of(const struct trial *trial, const struct finding *finding)
{
    const struct location *cause = finding_cause(finding);
    const GPtrArray *stack = nullptr;

    /* Elsewhere the place is that of the first fault, or of wherever a spin was caught. */
    if (finding->kind == FINDING_IGNORED)
        stack = cause ? cause->stack : trial->stack;
    else if (finding->locations->len > 0 &&
             (finding->kind == FINDING_LEAK || finding->kind == FINDING_CRASHED ||
              finding->kind == FINDING_TERMINATED))
        stack = ((const struct location *)finding->locations->pdata[0])->stack;

    g_autofree char *place = frame_identity(stack_user_frame(stack));
    g_autofree char *symptom = g_strjoin(" ", finding_kind_names[finding->kind], place, nullptr);

    return intern(symptom);
}

const struct finding *symptom_find(const struct trial *trial, const char *symptom)
{
    for (unsigned i = 0; trial && i < trial->findings->len; i++)
        if (symptom_of(trial, trial->findings->pdata[i]) == symptom)
            return trial->findings->pdata[i];
    return nullptr;
}

static bool candidate_ended(const struct chaos_run *run, void *data)
{
    struct shrinking *shrinking = data;

    progress_show("shrinking", ++shrinking->made, SHRINK_RUN_LIMIT, 0);
    return !symptom_find(run->trial, shrinking->symptom) && shrinking->made < SHRINK_RUN_LIMIT;
}

static bool spec_fits(const char *spec)
{
    unsigned rules = 1;

    for (const char *at = spec; (at = strchr(at, ',')); at++)
        rules++;
    return *spec && strlen(spec) <= SPEC_LIMIT_BYTES && rules <= SPEC_MAX_RULES;
}

/* Every way to leave out `size` neighbouring faults, the best aim first. */
static GPtrArray *candidates_for(const struct chaos_run *run, unsigned size)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *candidates = runs_new();

    for (enum aim aim = 0; aim < AIM_COUNT; aim++) {
        for (unsigned from = 0; from < run->faults->len && candidates->len < SHRINK_RUN_LIMIT;
             from += size ? size : FAULT_LIMIT) {
            g_autofree char *spec = faults_spec(
                (struct fault_choice){run->faults, from, from + size, aim, run->has_processes});

            if (spec_fits(spec) && !g_hash_table_contains(seen, spec))
                g_hash_table_add(seen, runs_add(candidates, g_steal_pointer(&spec), nullptr)->spec);
        }
    }
    return candidates;
}

/* Sets `*improved` if some candidate has the symptom. The first in order is taken, and not the
 * first to end, so that one seed always shrinks to one spec. */
static bool try_leaving_out(struct shrinking *shrinking, unsigned size, bool *improved,
                            struct error *err)
{
    g_autoptr(GPtrArray) candidates = candidates_for(shrinking->best, size);

    *improved = false;
    if (!runs_make(shrinking->chaos, candidates, candidate_ended, shrinking, err))
        return false;
    for (unsigned i = 0; i < candidates->len && !*improved; i++) {
        const struct chaos_run *run = candidates->pdata[i];

        /* One rule can fire in several processes that have one name. */
        *improved = symptom_find(run->trial, shrinking->symptom) && run->faults->len > 0 &&
                    (size == 0 || run->faults->len < shrinking->best->faults->len);
        if (*improved) {
            run_free(shrinking->replay);
            shrinking->best = shrinking->replay = g_ptr_array_steal_index(candidates, i);
        }
    }
    return true;
}

static bool reduce(struct shrinking *shrinking, struct error *err)
{
    bool improved;

    if (!try_leaving_out(shrinking, 0, &improved, err))
        return false;
    for (unsigned size = shrinking->best->faults->len / 2;
         size > 0 && shrinking->made < SHRINK_RUN_LIMIT;) {
        if (!try_leaving_out(shrinking, size, &improved, err))
            return false;
        size = improved ? MIN(size, shrinking->best->faults->len / 2) : size / 2;
    }
    return true;
}

/* No deadline applies: a finding that is in hand must not turn into a pass for want of one run. */
static bool confirm(struct shrinking *shrinking, char *spec, const char *seed,
                    struct chaos_run **confirmed, struct error *err)
{
    g_autoptr(GPtrArray) runs = runs_new();
    const struct chaos_run *run = runs_add(runs, spec, g_strdup(seed));
    struct chaos alone = *shrinking->chaos;

    alone.harness.batch = harness_confirming(&alone.harness);
    alone.harness.batch.deadline_us = 0;
    if (!runs_make(&alone, runs, candidate_ended, shrinking, err))
        return false;
    if (symptom_find(run->trial, shrinking->symptom))
        *confirmed = g_ptr_array_steal_index(runs, 0);
    return true;
}

bool shrink(const struct chaos *chaos, const struct chaos_run *run, const char *symptom,
            struct chaos_run **shrunk, struct error *err)
{
    struct shrinking shrinking = {.chaos = chaos, .symptom = symptom, .best = run};
    bool is_good = reduce(&shrinking, err);
    const struct chaos_run *replay = shrinking.replay;

    *shrunk = nullptr;
    if (is_good && replay)
        is_good = confirm(&shrinking,
                          faults_spec((struct fault_choice){replay->faults, 0, 0, AIM_AS_LOGGED,
                                                            replay->has_processes}),
                          nullptr, shrunk, err);
    if (is_good && !*shrunk)
        is_good = confirm(&shrinking, g_strdup(run->spec), run->seed, shrunk, err);
    run_free(shrinking.replay);
    return is_good;
}
