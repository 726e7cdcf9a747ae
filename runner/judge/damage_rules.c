/* Findings about what a failure goes on doing to the program, or to the one that hosts it. */
#include "judge/places.h"
#include "judge/rules.h"
#include "symbols/ownership.h"

#include <string.h>

/* A few tries on any error are a common way to ride out a passing one. */
constexpr int HARMLESS_RETRIES = 4;

/* The failure that a site met after the fault, if it matters and the clean run meets none there. */
static const struct event_record *unusual_failure(const struct evidence *evidence,
                                                  const struct site_record *site)
{
    const struct recording *process = evidence->lead->process;

    if (site->counts.failures_after_fault == 0 ||
        (site_function(site)->traits & (TRAIT_CLEANS_UP | TRAIT_HINT)) ||
        baseline_has_event(evidence->baseline, process, site->id, EVENT_FAILURE))
        return nullptr;
    return recording_event(process, EVENT_FAILURE, site->id, 0);
}

/* What the program does at `site` that only makes sense while the context lives; or NULL. */
static const char *dead_retry_at(const struct evidence *evidence, const struct site_record *site)
{
    const struct recording *process = evidence->lead->process;
    const struct event_record *failure = unusual_failure(evidence, site);
    const struct site_total *usual = baseline_total(evidence->baseline, process, site->id);

    if (!failure || !function_repeats_alike(site_function(site)) ||
        ((failure->detail & STATUS_DROPPED) && !is_made_for_script(evidence, process, site)))
        return nullptr;
    if (site->counts.smaller_retries >= 2)
        return "took that for lack of memory, and asked for less and less";
    if (site->counts.failures_after_fault > HARMLESS_RETRIES &&
        site->counts.calls > (usual ? usual->calls : 0) + HARMLESS_RETRIES)
        return "kept trying again, which can never work";
    if (site->counts.failures_after_fault >= 2 && !evidence->has_failed &&
        !evidence->work.is_same && evidence->outcome->check_status != 0 &&
        evidence->own_verdict != OWN_PASSED)
        return "went on to its next pieces of work, which all failed, and exited with status 0";
    return nullptr;
}

bool rule_dead_retry(struct evidence *evidence)
{
    const struct recording *process = evidence->lead->process;

    /* A test framework goes on to the next test, whatever happened. */
    if (!evidence->has_lost_context || evidence->own_verdict == OWN_FAILED ||
        evidence->work.resumed)
        return false;
    for (unsigned index = 0; index < process->sites->len; index++) {
        const struct site_record *site = process->sites->pdata[index];
        const char *what = dead_retry_at(evidence, site);

        if (!what)
            continue;

        GPtrArray *place = recording_name_site(process, evidence->symbols, site);
        const char *excuse =
            is_made_for_script(evidence, process, site) ? nullptr : excuse_if_foreign(place);

        /* Somebody else's retries say nothing of what the user's code does next. */
        finding_add_location(accuse(evidence, excuse, FINDING_DEAD_RETRY,
                                    "the context was lost, and the program %s", what),
                             place, "it keeps failing here")
            ->is_cause = true;
        return !excuse &&
               decide(evidence, evidence->has_failed ? VERDICT_REPORTED : VERDICT_IGNORED,
                      "it went on with a lost context");
    }
    return false;
}

bool rule_kernel_crash(struct evidence *evidence)
{
    const struct recording *process = evidence->lead->process;

    for (unsigned index = 0; index < process->events->len && !evidence->has_lost_context; index++) {
        const struct event_record *event = process->events->pdata[index];
        const struct site_record *site = recording_site(process, event->site);
        const struct status *status =
            catalog_find_status(site_function(site)->library, event->code);

        if (event->kind != EVENT_FAILURE || event->order <= evidence->lead->event->order ||
            !status || !status->sticky || event->code == evidence->lead->event->code ||
            baseline_has_event(evidence->baseline, process, site->id, EVENT_FAILURE))
            continue;
        point_at(
            evidence,
            accuse(evidence,
                   evidence->own_verdict == OWN_FAILED ? "the test had already failed" : nullptr,
                   evidence->lead->function->acquires ? FINDING_BAD_HANDLE : FINDING_CRASHED,
                   "the program went on to run a kernel that crashed with %s",
                   catalog_text(status->name)),
            process, site, "the crash shows here", false);
        return true;
    }
    return false;
}

/* A capture, or a communicator, is meant to stay broken once a call in it has failed. */
static bool are_faults_passing(const struct evidence *evidence)
{
    FOR_EACH_FAULT(fault, evidence)
    {
        if (has_flag(fault, FAULT_STICKY | FAULT_DEFERRED | FAULT_LASTING | FAULT_KILLS) ||
            fault->is_unread || (fault->site->flags & SITE_IN_CAPTURE) ||
            fault->function->library == LIBRARY_NCCL)
            return false;
    }
    return true;
}

bool rule_lasting_damage(struct evidence *evidence)
{
    const struct recording *process = evidence->lead->process;
    const struct site_record *failing = nullptr;

    if (evidence->trial->findings->len > 0 || !evidence->work.is_lost || evidence->own_verdict ||
        !are_faults_passing(evidence))
        return false;
    for (unsigned index = 0; !failing && index < process->sites->len; index++) {
        const struct site_record *site = process->sites->pdata[index];

        if (unusual_failure(evidence, site) &&
            baseline_total(evidence->baseline, process, site->id) &&
            site->counts.failures_after_fault >= 2 + (site == evidence->lead->site) &&
            site->counts.successes_after_fault == 0)
            failing = site;
    }
    /* The program's own checks may refuse the later work before it makes a call. */
    if (!failing && (evidence->work.resumed || !evidence->news ||
                     !results_repeat_news(evidence->baseline->results, evidence->outcome,
                                          evidence_output(evidence))))
        return false;

    g_autoptr(GPtrArray) place = place_that_drops_status(evidence, evidence->lead);

    point_at(
        evidence,
        accuse(evidence, excuse_if_foreign(place), FINDING_LASTING_DAMAGE,
               "one call failed once, and the work that came later kept failing with no fault"),
        process, failing, "this call keeps failing", false);
    return true;
}

/* An exception that nobody catches is the choice of the program, not of the code that threw it. */
static const struct stack_record *deliberate_ending(const struct recording *process)
{
    const struct stack_record *end = process->header->signal == SIGABRT
                                         ? recording_stack(process, STACK_AT_SIGNAL, 0)
                                         : recording_stack(process, STACK_AT_EXIT, 0);

    for (unsigned index = 0; end && index < end->depth; index++) {
        const char *module = recording_module(process, &end->frames[index]);

        if (!module_is_c_library(module))
            return is_in_cxx_runtime(process, &end->frames[index]) ? nullptr : end;
    }
    return nullptr;
}

bool rule_never_exit(struct evidence *evidence)
{
    const struct recording *process = evidence->lead->process;
    const struct stack_record *end =
        evidence->baseline->expectations->never_exit ? deliberate_ending(process) : nullptr;

    if (!end)
        return false;

    g_autoptr(GPtrArray) stack =
        recording_name_frames(process, evidence->symbols, end->frames, end->depth);

    for (unsigned index = 0; index < stack->len; index++) {
        const struct frame *frame = stack->pdata[index];
        char **globs = evidence->baseline->expectations->never_exit;

        if (path_matches(globs, frame->file) || path_matches(globs, frame->module)) {
            struct finding *finding =
                finding_add(evidence->trial->findings, FINDING_FORBIDDEN_EXIT,
                            "code that must never end the process called %s",
                            end->cause == STACK_AT_EXIT ? "exit()" : "abort()");

            g_ptr_array_remove_range(stack, 0, index);
            finding_add_location(finding, g_steal_pointer(&stack), "it ends the process here")
                ->is_cause = true;
            return true;
        }
        /* The program's own callback may do as it likes. */
        if (!frame->foreign && !frame->inlined && !frame_is_in_header(frame))
            break;
    }
    return false;
}
