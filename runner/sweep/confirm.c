#include "sweep/confirm.h"
#include "engine/kept_runs.h"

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
            trial_withdraw_finding(trial, index);
    }
    if (had_findings && trial->findings->len == 0)
        trial_withdraw(trial, g_strdup("its finding did not repeat in a second run"));
}

/* Two quick clean runs may agree on a clock's reading, or on a time of "0 ms". One that is held up
 * for over a second at the same call does not. */
static bool learn_what_shows_time(const struct harness *harness,
                                  const struct planned_trial *planned, struct error *err)
{
    g_autofree char *spec = g_strdup_printf("%s:%" PRIu64 ":delay=1100ms:site=" SITE_ID_FORMAT,
                                            function_name(planned->target.function), planned->call,
                                            planned->target.site);
    struct batch batch = harness_confirming(harness);
    struct outcome *held_up;

    batch.limits.stuck_s += 2;
    batch.limits.quiet_s += 2;
    if (!kept_runs_restart_one(batch, &(struct request){.spec = spec}, &held_up, err))
        return false;
    if (held_up && !held_up->hang && outcomes_end_alike(held_up, harness->baseline->clean))
        baseline_add_run(harness->baseline, held_up);
    else
        outcome_free(held_up);
    return true;
}

/* Sets `*again`, to NULL if the run was cut off. */
static bool run_again(const struct harness *harness, const struct planned_trial *planned,
                      bool may_learn, struct trial **again, struct error *err)
{
    struct outcome *outcome;
    bool is_good = true;

    if (!kept_runs_restart_one(harness_confirming(harness),
                               &(struct request){.spec = planned->spec}, &outcome, err))
        return false;
    *again = outcome ? judge(harness->baseline, outcome, planned->target.site, harness->symbols)
                     : nullptr;
    if (*again && may_learn && harness->baseline->runs->len < RUN_LIMIT &&
        judge_compared_results(*again) &&
        results_compare(harness->baseline->results, outcome).changes_results) {
        is_good = learn_what_shows_time(harness, planned, err);
        trial_free(*again);
        *again = is_good ? judge(harness->baseline, outcome, planned->target.site, harness->symbols)
                         : nullptr;
    }
    outcome_free(outcome);
    return is_good;
}

static bool are_alike(const struct trial *trial, const struct trial *again)
{
    return again->verdict == trial->verdict && again->findings->len == trial->findings->len;
}

bool confirm_fork(const struct harness *harness, const struct planned_trial *planned,
                  const struct trial *trial, bool *is_alike, struct error *err)
{
    struct trial *again;

    if (!run_again(harness, planned, false, &again, err))
        return false;
    *is_alike = !again || are_alike(trial, again);
    g_clear_pointer(&again, trial_free);
    return true;
}

/* Trials that run side by side can slow each other down, or keep one from its site. And where the
 * engines differ, the restart is right. */
static bool is_overruled(const struct harness *harness, const struct trial *trial,
                         const struct trial *again)
{
    return !are_alike(trial, again) &&
           (trial->engine == ENGINE_FORK || trial->verdict == VERDICT_HUNG ||
            !trial_was_judged(trial) ||
            (judge_compared_results(trial) && harness->baseline->runs->len > 2));
}

bool confirm_trial(const struct harness *harness, GHashTable *confirmed,
                   const struct planned_trial *planned, struct trial **trial, struct error *err)
{

    for (bool is_first = true; confirm_is_wanted(harness, *trial) && !is_known(confirmed, *trial);
         is_first = false) {
        enum verdict verdict = (*trial)->verdict;
        struct trial *again;

        if (!run_again(harness, planned, is_first, &again, err))
            return false;
        if (again && is_first && is_overruled(harness, *trial, again)) {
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
