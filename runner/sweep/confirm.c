#include "sweep/confirm.h"

bool confirm_is_wanted(const struct harness *harness, const struct trial *trial)
{
    return policy_fails(harness->options->policy, trial) || trial->verdict == VERDICT_NOT_REACHED;
}

static char *cause_of(const struct trial *trial, const struct finding *finding)
{
    GString *cause = g_string_new(nullptr);
    const GPtrArray *stack = trial->stack;

    for (unsigned index = 0; index < finding->locations->len; index++) {
        const struct location *location = finding->locations->pdata[index];

        if (location->is_cause)
            stack = location->stack;
    }
    g_string_printf(cause, "%d %d", trial->verdict, finding->kind);
    for (unsigned index = 0; stack && index < stack->len; index++)
        g_string_append_printf(cause, " %" PRIx64, ((struct frame *)stack->pdata[index])->offset);
    return g_string_free(cause, FALSE);
}

static bool is_known(GHashTable *confirmed, const struct trial *trial)
{
    for (unsigned index = 0; index < trial->findings->len; index++) {
        g_autofree char *cause = cause_of(trial, trial->findings->pdata[index]);

        if (!g_hash_table_contains(confirmed, cause))
            return false;
    }
    return trial->findings->len > 0;
}

static bool has_kind(const GPtrArray *findings, enum finding_kind kind)
{
    for (unsigned index = 0; index < findings->len; index++)
        if (((const struct finding *)findings->pdata[index])->kind == kind)
            return true;
    return false;
}

static void keep_what_repeats(GHashTable *confirmed, struct trial *trial, const struct trial *again)
{
    bool had_findings = trial->findings->len > 0;

    for (unsigned index = trial->findings->len; index-- > 0;) {
        const struct finding *finding = trial->findings->pdata[index];

        if (has_kind(again->findings, finding->kind))
            g_hash_table_add(confirmed, cause_of(trial, finding));
        else
            g_ptr_array_remove_index(trial->findings, index);
    }
    if (had_findings && trial->findings->len == 0)
        trial_withdraw(trial, g_strdup("its finding did not repeat in a second run"));
}

/* Sets `*again`, to NULL if the run was cut off. */
static bool run_again(const struct harness *harness, const struct request *request,
                      struct trial **again, struct error *err)
{

    struct outcome *outcome;

    if (!restart_engine_run_one(harness_confirming(harness), request, &outcome, err))
        return false;
    *again = outcome ? judge(harness->baseline, outcome, harness->symbols) : nullptr;
    outcome_free(outcome);
    return true;
}

/* Trials that run side by side can slow each other down, or keep one from its site. And where the
 * engines differ, the restart is right. */
static bool is_overruled(const struct trial *trial, const struct trial *again)
{
    if (again->verdict == trial->verdict)
        return trial->engine == ENGINE_FORK && again->findings->len != trial->findings->len;
    return trial->engine == ENGINE_FORK || trial->verdict == VERDICT_HUNG ||
           !trial_was_judged(trial);
}

bool confirm_trial(const struct harness *harness, GHashTable *confirmed,
                   const struct request *request, struct trial **trial, struct error *err)
{

    for (bool is_first = true; confirm_is_wanted(harness, *trial) && !is_known(confirmed, *trial);
         is_first = false) {
        enum verdict verdict = (*trial)->verdict;
        struct trial *again;

        if (!run_again(harness, request, &again, err))
            return false;
        if (again && is_first && is_overruled(*trial, again)) {
            trial_free(*trial);
            *trial = again;
            continue;
        }
        if (!again && trial_was_judged(*trial))
            trial_withdraw(*trial, g_strdup_printf("it was %s, with no time left for a second run",
                                                   verdict_names[verdict]));
        else if (again && again->verdict != verdict)
            trial_withdraw(*trial,
                           g_strdup_printf("it was %s, and then %s in a second run",
                                           verdict_names[verdict], verdict_names[again->verdict]));
        else if (again)
            keep_what_repeats(confirmed, *trial, again);
        if (again)
            trial_free(again);
        break;
    }
    return true;
}
