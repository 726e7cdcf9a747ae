#include "judge/judge.h"

#include "judge/gather.h"
#include "judge/rules.h"

static bool rule_cut_off(struct evidence *evidence)
{
    return evidence->outcome->was_cut_off &&
           decide(evidence, VERDICT_INCONCLUSIVE, "the run was cut off");
}

static bool rule_unrecorded(struct evidence *evidence)
{
    return evidence->outcome->recordings->incomplete &&
           decide(evidence, VERDICT_INCONCLUSIVE, "the run could not be recorded in full");
}

static bool rule_not_reached(struct evidence *evidence)
{
    const struct outcome *outcome = evidence->outcome;
    g_autofree char *ending = ending_text(outcome->exit_status, outcome->signal);

    return !evidence->lead &&
           decide(evidence, VERDICT_NOT_REACHED, "the program %s without making the call",
                  outcome->hang ? "stopped making progress" : ending);
}

static bool rule_unrepeatable(struct evidence *evidence)
{
    return !outcomes_end_alike(evidence->baseline->clean, evidence->baseline->again) &&
           decide(evidence, VERDICT_INCONCLUSIVE, "the clean run is not repeatable");
}

static bool rule_unmodelled(struct evidence *evidence)
{
    return evidence->unmodelled &&
           decide(evidence, VERDICT_INCONCLUSIVE,
                  "the error path calls %s, which the simulated device does not model",
                  evidence->unmodelled);
}

struct rule {
    const char *id;
    rule_function *apply;
};

/* The first that applies gives the verdict. The last always does. */
static const struct rule verdict_rules[] = {
    {"cut-off", rule_cut_off},
    {"unrecorded", rule_unrecorded},
    {"not-reached", rule_not_reached},
    {"unrepeatable", rule_unrepeatable},
    {"unmodelled", rule_unmodelled},
    {"sanitizer-error", rule_sanitizer_error},
    {"crash", rule_crash},
    {"terminate", rule_terminate},
    {"endless-wait", rule_endless_wait},
    {"out-of-time", rule_out_of_time},
    {"not-ready", rule_not_ready},
    {"unread-status", rule_unread_status},
    {"dead-retry", rule_dead_retry},
    {"killed", rule_killed},
    {"skipped", rule_skipped},
    {"failed", rule_failed},
    {"failed-test", rule_failed_test},
    {"check-command", rule_check_command},
    {"went-on", rule_went_on},
    {"lost-work", rule_lost_work},
    {"changed-result", rule_changed_result},
    {"gave-up", rule_gave_up},
    {"finished", rule_finished},
};

/* Each of these may add to a trial that was judged. Only the first can explain a crash or a hang.
 */
static const struct rule finding_rules[] = {
    {"bad-handle", rule_bad_handle},
    {"kernel-crash", rule_kernel_crash},
    {"stale-error", rule_stale_error},
    {"wrong-text", rule_wrong_text},
    {"never-exit", rule_never_exit},
    {"left-open", rule_left_open},
    {"popped-twice", rule_popped_twice},
    {"leak", rule_leak},
    {"host-leak", rule_host_leak},
    {"lasting-damage", rule_lasting_damage},
    {"retry-in-except", rule_retry_in_except},
    {"spoiled-file", rule_spoiled_file},
};

static void sign(const GPtrArray *findings, const char *id)
{
    for (unsigned index = 0; index < findings->len; index++) {
        struct finding *finding = findings->pdata[index];

        if (!finding->rule)
            finding->rule = g_strdup(id);
    }
}

static bool apply(const struct rule *rule, struct evidence *evidence)
{
    bool has_applied = rule->apply(evidence);

    sign(evidence->trial->findings, rule->id);
    sign(evidence->trial->notes, rule->id);
    return has_applied;
}

static void name_trial(const struct evidence *evidence)
{
    const struct fired *fault = evidence->lead;
    struct trial *trial = evidence->trial;

    trial->function = g_strdup(function_name(fault->function));
    trial->error =
        g_strdup(has_flag(fault, FAULT_KILLS)
                     ? "SIGKILL"
                     : catalog_status_name(fault->function->library, fault->event->code));
    trial->site = g_strdup_printf(SITE_ID_FORMAT, fault->site->id);
    trial->stack = recording_name_site(fault->process, evidence->symbols, fault->site);
}

static void apply_rules(struct evidence *evidence)
{
    struct trial *trial = evidence->trial;
    const struct rule *rule = verdict_rules;

    while (!apply(rule, evidence))
        rule++;
    trial->rule = g_strdup(rule->id);
    if (trial->verdict == VERDICT_INCONCLUSIVE || trial->verdict == VERDICT_NOT_REACHED)
        return;

    bool has_ended = trial->verdict != VERDICT_CRASHED && trial->verdict != VERDICT_TERMINATED &&
                     trial->verdict != VERDICT_HUNG;

    for (size_t index = 0; index < (has_ended ? G_N_ELEMENTS(finding_rules) : 1); index++)
        apply(&finding_rules[index], evidence);
    if (evidence->outcome->recordings->read_uncomputed) {
        g_autofree char *reason = g_strdup(trial->reason);

        decide(evidence, trial->verdict,
               "%s; it read values that the simulated device did not compute", reason);
    }
}

struct trial *judge(const struct baseline *baseline, const struct outcome *outcome, uint64_t site,
                    struct symbols *symbols)
{
    g_autoptr(GArray) faults = g_array_new(FALSE, FALSE, sizeof(struct fired));
    struct trial *trial = trial_new();
    struct evidence evidence = {baseline, outcome, symbols, trial, .faults = faults};

    trial->engine = outcome->engine;
    trial->exit_status = outcome->exit_status;
    trial->signal = outcome->signal;
    trial->duration_s = outcome->duration_s;
    trial->output = g_strdup(outcome->excerpt);
    evidence_gather(&evidence, site);
    if (evidence.lead) {
        name_trial(&evidence);
        judge_ranks(&evidence);
    }
    apply_rules(&evidence);
    return trial;
}

bool judge_compared_results(const struct trial *trial)
{
    static const char *const ids[] = {"lost-work", "changed-result", "gave-up", nullptr};

    return trial->findings->len > 0 && g_strv_contains(ids, trial->rule);
}
