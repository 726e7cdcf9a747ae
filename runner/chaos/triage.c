#include "chaos/triage.h"

#include "chaos/shrink.h"
#include "process/interrupt.h"

void triage_init(struct triage *triage, const struct chaos *chaos, struct sweep *sweep)
{
    *triage = (struct triage){chaos, sweep, runs_new(), g_hash_table_new(nullptr, nullptr),
                              g_hash_table_new(nullptr, nullptr)};
}

void triage_clear(struct triage *triage)
{
    g_ptr_array_unref(triage->known);
    g_hash_table_unref(triage->covered);
    g_hash_table_unref(triage->noted);
}

static void trial_list_fault(struct trial *trial, const struct logged_fault *logged)
{
    struct injected_fault *fault = trial_add_fault(trial);

    fault->function = g_strdup(logged->function);
    fault->error = g_strdup(logged->error_name);
    fault->spec =
        g_strdup_printf("%s:%" PRIu64 "%s", logged->selector, logged->number, logged->tail);
    fault->site = g_strdup_printf(SITE_ID_FORMAT, logged->site);
    fault->stack = logged->stack ? g_ptr_array_ref(logged->stack) : nullptr;
}

/* The judge names a trial after its first fault. Where the program then crashed, hung or gave up,
 * it was the last one that it could not cope with. */
static void blame_last_fault(struct trial *trial)
{
    if (trial->faults->len < 2)
        return;
    for (unsigned i = 0; i < trial->findings->len; i++)
        if (((struct finding *)trial->findings->pdata[i])->kind == FINDING_IGNORED)
            return;

    const struct injected_fault *last = trial->faults->pdata[trial->faults->len - 1];

    g_free(trial->function);
    g_free(trial->error);
    g_free(trial->site);
    g_clear_pointer(&trial->stack, g_ptr_array_unref);
    trial->function = g_strdup(last->function);
    trial->error = g_strdup(last->error);
    trial->site = g_strdup(last->site);
    trial->stack = last->stack ? g_ptr_array_ref(last->stack) : nullptr;
}

/* Adds `trial`, which is taken over, as what came of `run`. */
static void hand_over(struct triage *triage, struct trial *trial, const struct chaos_run *run,
                      const char *spec)
{
    trial->spec = g_strdup(spec);
    trial->seed = g_strdup(run->seed);
    trial->faults_fired = (int)run->faults->len;
    trial->test = g_strdup(triage->chaos->harness.batch.subject->test);
    if (!trial->function)
        trial->function = g_strdup("no call");
    g_ptr_array_add(triage->sweep->trials, trial);
}

static void add_failure(struct triage *triage, const struct chaos_run *run,
                        const struct chaos_run *shrunk)
{
    struct trial *trial = trial_copy(shrunk->trial);

    for (unsigned i = 0; i < shrunk->faults->len; i++)
        trial_list_fault(trial, run_fault(shrunk, i));
    blame_last_fault(trial);
    hand_over(triage, trial, run, shrunk->spec);
}

/* A long search has a great many of these, so only one with a new site or note keeps its detail.
 */
static void add_pass(struct triage *triage, struct chaos_run *run)
{
    struct trial *trial = g_steal_pointer(&run->trial);
    bool is_news = trial->verdict == VERDICT_INCONCLUSIVE;

    for (unsigned i = 0; i < trial->notes->len; i++)
        is_news |=
            g_hash_table_add(triage->noted, (void *)symptom_of(trial, trial->notes->pdata[i]));

    for (unsigned i = 0; i < run->faults->len && trial_was_judged(trial); i++)
        if (g_hash_table_add(triage->covered, GSIZE_TO_POINTER(run_fault(run, i)->site)))
            trial_list_fault(trial, run_fault(run, i));
    if (trial->faults->len == 0 && !is_news) {
        g_clear_pointer(&trial->stack, g_ptr_array_unref);
        g_clear_pointer(&trial->output, g_free);
        g_ptr_array_set_size(trial->notes, 0);
        g_ptr_array_set_size(trial->ranks, 0);
    }
    hand_over(triage, trial, run, run->spec);
}

static void add_unconfirmed(struct triage *triage, struct chaos_run *run)
{
    struct trial *trial = run->trial;
    const struct finding *finding = trial->findings->pdata[0];

    trial_withdraw(trial,
                   g_strdup_printf("with seed %s, %s; but %s", run->seed, finding->message,
                                   interrupt_signal() ? "there was no time for a second run"
                                                      : "that did not repeat in a second run"));
    add_pass(triage, run);
}

static bool has_sites_of(const struct chaos_run *run, const struct chaos_run *shrunk)
{
    g_autoptr(GHashTable) sites = g_hash_table_new(nullptr, nullptr);

    for (unsigned i = 0; i < run->faults->len; i++)
        g_hash_table_add(sites, GSIZE_TO_POINTER(run_fault(run, i)->site));
    for (unsigned i = 0; i < shrunk->faults->len; i++)
        if (!g_hash_table_contains(sites, GSIZE_TO_POINTER(run_fault(shrunk, i)->site)))
            return false;
    return true;
}

/* Sets `*shrunk` to the failure that explains `symptom` in `run`, or to NULL. */
static bool explain(struct triage *triage, const struct chaos_run *run, const char *symptom,
                    struct chaos_run **shrunk, struct error *err)
{
    for (unsigned i = 0; i < triage->known->len; i++) {
        *shrunk = triage->known->pdata[i];
        if (symptom_find((*shrunk)->trial, symptom) && has_sites_of(run, *shrunk))
            return true;
    }
    if (!shrink(triage->chaos, run, symptom, shrunk, err))
        return false;
    if (*shrunk)
        g_ptr_array_add(triage->known, *shrunk);
    return true;
}

bool triage_add(struct triage *triage, struct chaos_run *run, struct error *err)
{
    const GPtrArray *findings = run->trial->findings;
    g_autoptr(GHashTable) added = g_hash_table_new(nullptr, nullptr);

    if (findings->len == 0) {
        add_pass(triage, run);
        return true;
    }
    for (unsigned i = 0; i < findings->len; i++) {
        struct chaos_run *shrunk;

        if (!explain(triage, run, symptom_of(run->trial, findings->pdata[i]), &shrunk, err))
            return false;
        if (shrunk && g_hash_table_add(added, shrunk))
            add_failure(triage, run, shrunk);
    }
    if (g_hash_table_size(added) == 0)
        add_unconfirmed(triage, run);
    return true;
}
