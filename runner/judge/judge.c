#include "judge/judge.h"

#include "judge/evidence.h"

/* Also returns a function that the run needed, the clean run did not, and nothing models. */
static const char *collect_faults(struct evidence *evidence)
{
    const GPtrArray *processes = evidence->outcome->recordings->processes;
    const char *unmodelled = nullptr;

    for (unsigned index = 0; index < processes->len; index++) {
        const struct recording *process = processes->pdata[index];

        for (unsigned number = 0; number < process->events->len; number++) {
            const struct event_record *event = process->events->pdata[number];
            const struct site_record *site = recording_site(process, event->site);
            struct fired fault = {process, event, site, site_function(site)};

            if (event->kind == EVENT_FAULT)
                g_array_append_val(evidence->faults, fault);
            if (event->kind == EVENT_UNMODELLED && !fault.function->releases &&
                !baseline_total(evidence->baseline, process, site->id))
                unmodelled = function_name(fault.function);
        }
    }
    return unmodelled;
}

/* For a call that the clean run does not make. Gathering facts for a message is no change of
 * course. A second try is, and so is whatever a program does that tests a call's output and not its
 * status. */
static bool changes_course(const struct evidence *evidence, const struct function *function)
{
    for (unsigned index = 0; index < evidence->faults->len; index++) {
        const struct fired *fault = evidence_fault(evidence, index);
        bool has_only_output =
            (fault->event->detail & FAULT_STATUS_DROPPED) && !function_does_work(fault->function) &&
            !recording_event(fault->process, EVENT_SLOT_READ, 0, fault->site->id);

        if (fault->function == function || (has_only_output && function_repeats_alike(function)))
            return true;
    }
    return is_substantial(function);
}

/* The main thread may leave the work to others. One worker's work says nothing of another's. */
static bool has_resumed(const struct fired *fault)
{
    const struct recording_header *header = fault->process->header;

    if (fault->event->thread == header->pid)
        return header->last_work_order > fault->event->order;
    return recording_event(fault->process, EVENT_RESUMED, fault->site->id, 0);
}

static struct call_difference call_difference_of(const struct evidence *evidence)
{
    const struct baseline *baseline = evidence->baseline;
    const struct recordings *clean = baseline->clean->recordings,
                            *recordings = evidence->outcome->recordings;
    struct call_difference calls = {.is_same = true};

    for (unsigned index = 0; index < clean->totals->len; index++) {
        const struct site_total *usual = clean->totals->pdata[index];
        const struct site_total *now = recordings_total(recordings, usual->rank, usual->site->id);
        const struct function *function = site_function(usual->site);
        uint64_t count = now ? now->calls : 0;
        bool is_expected =
            recordings_total(baseline->again->recordings, usual->rank, usual->site->id);

        if (!function_repeats_alike(function) || count == usual->calls || !is_expected ||
            (count > 0 && !baseline_is_steady_at(baseline, usual)))
            continue;
        calls.is_same = false;
        calls.lost_work |= count < usual->calls && is_substantial(function);
    }
    for (unsigned index = 0; index < recordings->totals->len; index++) {
        const struct site_total *now = recordings->totals->pdata[index];
        const struct function *function = site_function(now->site);

        if (!recordings_total(clean, now->rank, now->site->id) &&
            !recordings_total(baseline->again->recordings, now->rank, now->site->id) &&
            changes_course(evidence, function))
            calls.is_same = false;
    }
    calls.resumed = has_resumed(evidence_fault(evidence, evidence->faults->len - 1));
    return calls;
}

static void name_first_fault(const struct evidence *evidence)
{
    const struct fired *fault = evidence_fault(evidence, 0);
    struct trial *trial = evidence->trial;

    trial->function = g_strdup(function_name(fault->function));
    trial->error = g_strdup(catalog_status_name(fault->function->library, fault->event->code));
    trial->site = g_strdup_printf(SITE_ID_FORMAT, fault->site->id);
    trial->stack = recording_name_site(fault->process, evidence->symbols, fault->site);
}

static void hear_faults(struct evidence *evidence, const char *unmodelled)
{
    const struct baseline *baseline = evidence->baseline;

    name_first_fault(evidence);
    evidence->calls = call_difference_of(evidence);
    evidence->output = transcript_compare(baseline->transcript, evidence->outcome);
    judge_ranks(evidence);
    if (!outcomes_end_alike(baseline->clean, baseline->again)) {
        evidence_decide(evidence, VERDICT_INCONCLUSIVE, "the clean run is not repeatable");
    } else if (unmodelled) {
        evidence_decide(evidence, VERDICT_INCONCLUSIVE,
                        "the error path calls %s, which the simulated device does not model",
                        unmodelled);
    } else if (crash_rules_apply(evidence)) {
        judge_handles(evidence);
    } else if (evidence->outcome->recordings->incomplete) {
        evidence_decide(evidence, VERDICT_INCONCLUSIVE, "the run could not be recorded in full");
    } else {
        judge_handles(evidence);
        exit_rules_apply(evidence);
        judge_stale_errors(evidence);
        judge_error_texts(evidence);
        judge_resources(evidence);
    }
}

struct trial *judge(const struct baseline *baseline, const struct outcome *outcome,
                    struct symbols *symbols)
{
    g_autoptr(GArray) faults = g_array_new(FALSE, FALSE, sizeof(struct fired));
    struct trial *trial = trial_new();
    struct evidence evidence = {baseline, outcome, symbols, trial, .faults = faults};
    const char *unmodelled = collect_faults(&evidence);
    g_autofree char *ending = ending_text(outcome->exit_status, outcome->signal);

    trial->engine = outcome->engine;
    trial->exit_status = outcome->exit_status;
    trial->signal = outcome->signal;
    trial->duration_s = outcome->duration_s;
    trial->output = g_strdup(outcome->excerpt);
    if (outcome->was_cut_off)
        evidence_decide(&evidence, VERDICT_INCONCLUSIVE, "the run was cut off");
    else if (faults->len > 0)
        hear_faults(&evidence, unmodelled);
    else if (outcome->recordings->incomplete)
        evidence_decide(&evidence, VERDICT_INCONCLUSIVE, "the run could not be recorded in full");
    else
        evidence_decide(&evidence, VERDICT_NOT_REACHED, "the program %s without making the call",
                        outcome->hang ? "stopped making progress" : ending);
    return trial;
}
