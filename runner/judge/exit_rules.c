/* Runs that came to an end of their own: did the program stop, recover, or take no notice? */
#include "judge/evidence.h"

static bool has_flag(const struct fired *fault, unsigned flag)
{
    return fault->event->detail & flag;
}

static bool was_checked(const struct fired *fault)
{
    return recording_event(fault->process, EVENT_CHECKED, fault->site->id, 0);
}

static bool was_read_from_slot(const struct fired *fault)
{
    return recording_event(fault->process, EVENT_SLOT_READ, 0, fault->site->id);
}

static bool any_fault(const struct evidence *evidence, bool (*test)(const struct fired *fault))
{
    for (unsigned index = 0; index < evidence->faults->len; index++)
        if (test(evidence_fault(evidence, index)))
            return true;
    return false;
}

/* A handler that ends in a jump, as NVRTC's does, leaves the C library as the caller. */
static bool ends_exit_handler(const struct fired *fault)
{
    return fault->site->depth > 0 && has_flag(fault, FAULT_STATUS_DROPPED) &&
           module_is_c_library(recording_module(fault->process, &fault->site->frames[0]));
}

/* Why going on after this failure may be right, or NULL if it is a finding. */
static const char *excuse_for(const struct evidence *evidence, const struct fired *fault)
{
    const struct function *function = fault->function;
    const struct output_change *output = &evidence->output;
    const struct site_total *usual =
        baseline_total(evidence->baseline, fault->process, fault->site->id);
    bool is_essential = function_does_work(function) || (function->traits & TRAIT_WAIT);
    bool has_plain_substitute = function->acquires == RESOURCE_PINNED_MEMORY ||
                                function->acquires == RESOURCE_REGISTERED_MEMORY ||
                                function->acquires == RESOURCE_STREAM;

    if (function->releases || (function->traits & TRAIT_RESETS_DEVICE) ||
        (usual && (usual->site->flags & SITE_RESTORES_DEVICE)) ||
        (!is_essential && ends_exit_handler(fault)))
        return "the call only cleans up";
    if (function->traits & TRAIT_HINT)
        return "the call is only a hint";
    if (usual && (usual->events & 1 << EVENT_FAILURE))
        return "the call fails in the clean run too";
    if (has_flag(fault, FAULT_STATUS_DROPPED) ||
        recording_event(fault->process, EVENT_USED_OUTPUT, 0, fault->site->id))
        return nullptr;
    if (outcome_failed(evidence->baseline->clean) && !has_flag(fault, FAULT_STATUS_STORED) &&
        !output->has_message && !was_checked(fault))
        return "the clean run fails too, which may hide what it made of the status";
    if (!has_flag(fault, FAULT_STATUS_TESTED) || (output->has_message && !has_plain_substitute) ||
        was_checked(fault))
        return nullptr;
    if (!is_essential)
        return "it tests the status, and may be able to do without";
    if (!evidence->calls.resumed && output->has_reference && output->has_all)
        return "it tests the status, and may have got its results another way";
    return nullptr;
}

static void report_ignored(struct evidence *evidence, const struct fired *fault)
{
    const char *excuse = excuse_for(evidence, fault);
    bool is_dropped = has_flag(fault, FAULT_STATUS_DROPPED | FAULT_STATUS_STORED);
    bool was_told = was_checked(fault) ||
                    recording_event(fault->process, EVENT_TEXT, 0, fault->site->id) ||
                    (evidence->output.has_message && !is_dropped);
    const char *what = was_told                    ? "the failure was only logged"
                       : was_read_from_slot(fault) ? "the error was read and thrown away"
                       : !is_dropped               ? "nothing came of the failure"
                       : (fault->function->traits & TRAIT_LAUNCH) ? "nobody read the launch's error"
                                                                  : "the status is never read";
    struct finding *finding =
        finding_add(excuse ? evidence->trial->notes : evidence->trial->findings, FINDING_IGNORED,
                    "%s, and the program went on as if the call had worked%s%s", what,
                    excuse ? "; " : "", excuse ? excuse : "");

    evidence_point_at_fault(evidence, finding, fault);
}

static bool later_call_failed(const struct evidence *evidence, const struct fired *fault)
{
    for (unsigned index = 0; index < fault->process->events->len; index++) {
        const struct event_record *event = fault->process->events->pdata[index];

        if (event->kind == EVENT_FAILURE && event->order > fault->event->order &&
            !baseline_has_event(evidence->baseline, fault->process, event->site, EVENT_FAILURE))
            return true;
    }
    return false;
}

/* Work that was never done, with no way for the program to know, is a finding however the run
 * ends: a test of its results may fail, but cannot say why. */
static bool report_unseen_faults(struct evidence *evidence)
{
    /* A program that fails may have read its variable after all. */
    unsigned unseen =
        FAULT_STATUS_DROPPED | (outcome_failed(evidence->outcome) ? 0 : FAULT_STATUS_STORED);
    bool found = false;

    for (unsigned index = 0; index < evidence->faults->len; index++) {
        const struct fired *fault = evidence_fault(evidence, index);

        if (is_failure(fault) && function_does_work(fault->function) && has_flag(fault, unseen) &&
            !has_flag(fault, FAULT_DEFERRED) && !was_read_from_slot(fault) &&
            !later_call_failed(evidence, fault)) {
            report_ignored(evidence, fault);
            found = true;
        }
    }
    return found;
}

static bool has_aborted(const struct fired *fault)
{
    return fault->process->header->signal == SIGABRT || fault->process->header->signal == SIGTRAP;
}

static bool has_failed(const struct fired *fault)
{
    return fault->process->header->exit_status != 0 || fault->process->header->signal != 0;
}

static bool left_words_unflushed(const struct fired *fault)
{
    return fault->process->header->has_unflushed_output;
}

static void judge_failed_run(struct evidence *evidence)
{
    const struct outcome *outcome = evidence->outcome;
    g_autofree char *ending = ending_text(outcome->exit_status, outcome->signal);
    bool aborted = outcome->signal || any_fault(evidence, has_aborted);
    bool has_spoken = evidence->output.has_news || any_fault(evidence, was_checked) ||
                      any_fault(evidence, left_words_unflushed) ||
                      (outcome_failed(evidence->baseline->clean) &&
                       evidence->output.has_reference && evidence->output.has_ending);

    if (outcome->signal == SIGKILL && !evidence->output.has_news) {
        evidence_decide(evidence, VERDICT_INCONCLUSIVE,
                        "the program %s, perhaps for lack of memory", ending);
        return;
    }
    evidence_decide(evidence, aborted ? VERDICT_ABORTED : VERDICT_REPORTED, "the program %s",
                    ending);
    if (!any_fault(evidence, is_failure))
        finding_add(evidence->trial->findings, FINDING_NORMAL_STATUS,
                    "the work had only not finished yet, which is no error, but the program %s",
                    ending);
    else if (!report_unseen_faults(evidence) && !has_spoken)
        finding_add(evidence->trial->findings, FINDING_SILENT, "the program %s without a word",
                    ending);
}

static void judge_lost_work(struct evidence *evidence)
{
    const struct output_change *output = &evidence->output;
    bool has_results = output->has_reference && output->has_ending;
    struct trial *trial = evidence->trial;

    if (has_results && output->has_all) {
        evidence_decide(evidence, VERDICT_RECOVERED, "it printed its results without the GPU");
    } else if (output->says_passed && outcome_failed(evidence->baseline->clean)) {
        evidence_decide(evidence, VERDICT_INCONCLUSIVE,
                        "it left out GPU work and passed, and the clean run gives no results to "
                        "compare with");
    } else if (has_results && !any_fault(evidence, has_failed)) {
        evidence_decide(evidence, VERDICT_RECOVERED, "it ran to its end without the GPU");
        finding_add(trial->notes, FINDING_EXIT_ZERO,
                    "the program left out the rest of its GPU work and some of its output, and "
                    "exited with status 0");
    } else {
        evidence_decide(evidence, VERDICT_IGNORED, "the failure did not reach the exit status");
        finding_add(trial->findings, FINDING_EXIT_ZERO,
                    "the program gave up the rest of its work, and exited with status 0");
    }
}

static void judge_finished_run(struct evidence *evidence)
{
    const struct call_difference *calls = &evidence->calls;
    const struct output_change *output = &evidence->output;
    const struct fired *fault = evidence_fault(evidence, 0);
    bool has_reacted =
        !calls->is_same || (output->has_news && !has_flag(fault, FAULT_STATUS_DROPPED));
    /* With no work left to leave out, only the output shows that it gave up. */
    bool stopped_short =
        has_reacted && !calls->resumed && !output->has_ending && !fault->function->releases;

    if (!any_fault(evidence, is_failure)) {
        evidence_decide(evidence, VERDICT_RECOVERED, "it waited");
    } else if (output->says_fallback) {
        evidence_decide(evidence, VERDICT_RECOVERED, "it says that it fell back");
    } else if (calls->is_same && !stopped_short) {
        evidence_decide(evidence, VERDICT_IGNORED, "it made the same calls as the clean run");
        for (unsigned index = 0; index < evidence->faults->len; index++)
            if (is_failure(evidence_fault(evidence, index)))
                report_ignored(evidence, evidence_fault(evidence, index));
    } else if (report_unseen_faults(evidence)) {
        evidence_decide(evidence, VERDICT_IGNORED, "it cannot have seen the failure");
    } else if (!calls->resumed && (calls->lost_work || stopped_short)) {
        judge_lost_work(evidence);
    } else {
        evidence_decide(evidence, VERDICT_RECOVERED, "it took another course, and finished");
    }
}

/* Whether a run that failed did so only where, and as, the clean run does. */
static bool fails_as_usual(const struct evidence *evidence)
{
    const struct output_change *output = &evidence->output;
    const struct fired *fault = evidence_fault(evidence, 0);
    /* With no work left to do, only a message tells a program that stopped from one that did not.
     */
    bool has_stopped = evidence->calls.lost_work || (output->has_message && is_failure(fault) &&
                                                     !has_flag(fault, FAULT_STATUS_DROPPED));

    return outcomes_end_alike(evidence->outcome, evidence->baseline->clean) && output->has_ending &&
           (!has_stopped || (evidence->calls.resumed &&
                             !baseline_exits_elsewhere(evidence->baseline, fault->process)));
}

void exit_rules_apply(struct evidence *evidence)
{
    if (outcome_failed(evidence->outcome) && !fails_as_usual(evidence))
        judge_failed_run(evidence);
    else
        judge_finished_run(evidence);
}
