/* Runs that came to an end of their own: did the program stop, recover, or take no notice? */
#include "judge/places.h"
#include "judge/rules.h"
#include "symbols/ownership.h"

static bool was_told(const struct evidence *evidence)
{
    return evidence->news == NEWS_TOLD || evidence->was_checked;
}

/* If the clean run fails too, a run that fails alike after all its calls shows nothing new. */
static bool has_stopped(const struct evidence *evidence)
{
    return evidence->has_failed &&
           !(outcomes_end_alike(evidence->outcome, evidence->baseline->clean) &&
             evidence->work.is_same && evidence->work.resumed &&
             !baseline_exits_elsewhere(evidence->baseline, evidence->lead->process));
}

static void decide_stopped(struct evidence *evidence)
{
    const struct outcome *outcome = evidence->outcome;
    g_autofree char *ending = ending_text(outcome->exit_status, outcome->signal);
    int signal = evidence->lead->process->header->signal;

    decide(evidence,
           outcome->signal || signal == SIGABRT || signal == SIGTRAP ? VERDICT_ABORTED
                                                                     : VERDICT_REPORTED,
           "the program %s", ending);
}

bool rule_not_ready(struct evidence *evidence)
{
    FOR_EACH_FAULT(fault, evidence)
    {
        if (is_failure(fault))
            return false;
    }
    if (!evidence->has_failed || outcomes_end_alike(evidence->outcome, evidence->baseline->clean))
        return decide(evidence, VERDICT_RECOVERED, "it waited");
    decide_stopped(evidence);

    g_autoptr(GPtrArray) place = place_that_drops_status(evidence, evidence->lead);

    accuse(evidence, excuse_if_foreign(place), FINDING_NORMAL_STATUS,
           "the work had only not finished yet, which is no error, but %s",
           evidence->trial->reason);
    return true;
}

/* `if (pointer == NULL)` after a call is as good as a test of its status. It shows where the
 * program does nothing more but stop with a message, or makes a call of its own to make up. */
static bool tests_output_instead(const struct evidence *evidence, const struct fired *fault)
{
    bool has_gone_on = false, has_new_call = false;

    if ((fault->function->traits & TRAIT_NEEDED) || has_flag(fault, FAULT_DEFERRED) ||
        recording_event(fault->process, EVENT_USED_OUTPUT, 0, fault->site->id))
        return false;
    for (unsigned index = 0; index < fault->process->sites->len; index++) {
        const struct site_record *site = fault->process->sites->pdata[index];

        if (site->counts.last_order <= fault->event->order ||
            (site_function(site)->traits & (TRAIT_CLEANS_UP | TRAIT_ERROR_TEXT)))
            continue;
        if (baseline_total(evidence->baseline, fault->process, site->id))
            has_gone_on = true;
        else
            has_new_call |= function_repeats_alike(site_function(site));
    }
    return evidence->has_failed ? !has_gone_on && evidence->news
                                : has_new_call && !evidence->work.is_lost;
}

static void accuse_unread(struct evidence *evidence, const struct fired *fault)
{
    GPtrArray *place = place_that_drops_status(evidence, fault);
    const char *excuse = evidence_excuse(evidence, fault);
    const char *what =
        has_flag(fault, FAULT_DEFERRED)
            ? "the work failed on the device, no call that waits for it has its status read"
        : (fault->function->traits & TRAIT_LAUNCH) ? "nobody read the launch's error"
                                                   : "the status is never read";

    if (!excuse && evidence->has_failed &&
        !baseline_total(evidence->baseline, fault->process, fault->site->id))
        excuse = "it is already on its way out with an earlier failure";
    if (!excuse && tests_output_instead(evidence, fault))
        excuse = "it seems to test the call's output instead";
    if (!excuse && !has_flag(fault, FAULT_DEFERRED))
        excuse = excuse_if_foreign(place);

    struct finding *finding = accuse(evidence, excuse, FINDING_IGNORED,
                                     "%s, and the program went on as if the call had worked", what);

    if (fault != evidence->lead || place->len < evidence->trial->stack->len)
        finding_add_location(finding, place, "the status is dropped here")->is_cause = true;
    else
        g_ptr_array_unref(place);
}

bool rule_unread_status(struct evidence *evidence)
{
    bool are_all_unread = true;

    FOR_EACH_FAULT(fault, evidence)
    {
        if (fault->is_unread)
            accuse_unread(evidence, fault);
        are_all_unread &= fault->is_unread || !is_failure(fault);
    }
    if (evidence->trial->findings->len == 0 && (!are_all_unread || has_stopped(evidence)))
        return false;
    if (has_stopped(evidence))
        decide_stopped(evidence);
    else
        decide(evidence, VERDICT_IGNORED, "no code reads the status");
    return true;
}

bool rule_killed(struct evidence *evidence)
{
    return evidence->outcome->signal == SIGKILL && !evidence->news &&
           !has_flag(evidence->lead, FAULT_KILLS) &&
           decide(evidence, VERDICT_INCONCLUSIVE,
                  "the program was killed by SIGKILL, perhaps for lack of memory");
}

bool rule_skipped(struct evidence *evidence)
{
    return evidence->own_verdict == OWN_SKIPPED &&
           decide(evidence, VERDICT_REPORTED, "the test was skipped");
}

bool rule_failed(struct evidence *evidence)
{
    /* What a clean run that fails has to say may be all that this one does. */
    bool has_spoken =
        evidence->news || evidence->was_checked || outcome_failed(evidence->baseline->clean);

    if (!has_stopped(evidence))
        return false;
    decide_stopped(evidence);
    FOR_EACH_FAULT(fault, evidence)
    {
        has_spoken |= has_flag(fault, FAULT_KILLS) ||
                      fault->process->header->has_unflushed_output ||
                      recording_event(fault->process, EVENT_TEXT, 0, fault->site->id);
    }
    if (!has_spoken)
        accuse(evidence, nullptr, FINDING_SILENT, "%s without a word", evidence->trial->reason);
    return true;
}

/* Puts a finding about a status that was read, and then lost, at the line that loses it. */
static bool accuse_of_losing(struct evidence *evidence, const char *excuse, enum finding_kind kind,
                             const char *what, const char *detail)
{
    GPtrArray *dropper = place_that_drops_result(evidence, evidence->lead);
    GPtrArray *place = dropper ? dropper : place_of_exit(evidence, evidence->lead->process);
    struct finding *finding = accuse(evidence, excuse ? excuse : excuse_if_foreign(place), kind,
                                     "%s%s%s", what, *detail ? ": " : "", detail);

    if (place)
        finding_add_location(finding, place,
                             dropper ? "the result that tells of the failure is dropped here"
                                     : "it exits here")
            ->is_cause = true;
    if (dropper)
        finding->advice = g_strdup("test the result of this call, and stop or pass the failure on");
    return decide(evidence, VERDICT_IGNORED, "the failure did not reach the exit status");
}

bool rule_failed_test(struct evidence *evidence)
{
    return evidence->own_verdict == OWN_FAILED && !evidence->has_failed &&
           !evidence->outcome->test_verdict &&
           accuse_of_losing(evidence, nullptr, FINDING_EXIT_ZERO,
                            "a test failed, and the program exited with status 0", "");
}

bool rule_check_command(struct evidence *evidence)
{
    const struct outcome *outcome = evidence->outcome;

    if (outcome->check_status < 0 || evidence->baseline->clean->check_status != 0)
        return false;
    if (outcome->check_status == 0)
        return decide(evidence, VERDICT_RECOVERED, "--check accepts its result");
    return accuse_of_losing(
        evidence, nullptr, was_told(evidence) ? FINDING_EXIT_ZERO : FINDING_CHANGED_RESULT,
        "the program exited with status 0, but --check refuses its result", outcome->check_output);
}

static bool worked_on_wrong_device(const struct evidence *evidence)
{
    return evidence->lead->site->function == FN_cudaSetDevice &&
           uses_unusual_device(evidence, evidence->lead->process);
}

static bool accuse_of_going_on(struct evidence *evidence)
{
    g_autoptr(GPtrArray) place = place_that_drops_status(evidence, evidence->lead);
    bool is_for_script =
        is_made_for_script(evidence, evidence->lead->process, evidence->lead->site);

    return accuse_of_losing(
        evidence, is_for_script ? nullptr : excuse_if_foreign(place), FINDING_IGNORED,
        was_told(evidence)
            ? "the failure was only logged, and the program went on as if the call had worked"
            : "nothing came of the failure, and the program went on as if the call had worked",
        "");
}

bool rule_went_on(struct evidence *evidence)
{
    const struct fired *fault = evidence->lead;
    bool matters = (fault->function->traits & TRAIT_NEEDED) ? evidence->work.is_lost
                                                            : worked_on_wrong_device(evidence);

    /* No result can show that work which was never put in order came out in order by more than
     * luck. */
    bool only_orders = function_work_kind(fault->function) == WORK_ORDERING &&
                       !(fault->function->traits & TRAIT_WAIT);

    return matters && evidence->work.is_same && (evidence->work.resumed || only_orders) &&
           !evidence_excuse(evidence, fault) && accuse_of_going_on(evidence);
}

static bool decide_unproven(struct evidence *evidence, const char *why)
{
    return decide(evidence, VERDICT_UNPROVEN,
                  "it left out GPU work and exited with status 0, and %s; have it print its "
                  "results, or give --check COMMAND",
                  why);
}

bool rule_lost_work(struct evidence *evidence)
{
    if (!evidence->work.is_lost)
        return false;
    if (evidence->own_verdict == OWN_PASSED)
        return decide(evidence, VERDICT_RECOVERED, "the test passed without that work");

    const struct output_change *output = evidence_output(evidence);
    bool is_computed = !evidence->baseline->clean->recordings->read_uncomputed;
    bool has_all = output->has_results && !output->misses_results && !output->changes_results;

    if (output->is_cut)
        return decide_unproven(evidence, "its output is too long to compare");
    if (output->misses_results || (!output->has_results && output->misses_lines) ||
        (output->changes_results && is_computed && was_told(evidence)))
        return accuse_of_losing(evidence, nullptr, FINDING_EXIT_ZERO,
                                "the program left out part of its work, and exited with status 0",
                                output->example);
    if (output->changes_results && is_computed)
        return accuse_of_losing(evidence, nullptr, FINDING_CHANGED_RESULT,
                                "the program told nobody, and exited with status 0",
                                output->example);
    if (!is_computed && output->has_results && !evidence->work.is_same)
        return decide_unproven(evidence,
                               "the simulated device did not compute the clean run's results");
    if (has_all && is_computed)
        return output->misses_ending ? decide_unproven(evidence, output->example)
                                     : decide(evidence, VERDICT_RECOVERED,
                                              "its results are all there without that work");
    /* The last call of all leaves no later one to show whether the program went on. */
    if (evidence->work.is_same && (evidence->lead->function->traits & TRAIT_NEEDED) &&
        (was_told(evidence) || !has_flag(evidence->lead, STATUS_TESTED | FAULT_DEFERRED)))
        return accuse_of_going_on(evidence);
    return decide_unproven(evidence, "it gives no result to compare");
}

bool rule_changed_result(struct evidence *evidence)
{
    const struct function *function = evidence->lead->function;
    const struct output_change *output =
        evidence->own_verdict ? nullptr : evidence_output(evidence);

    if (!output || output->is_cut ||
        !(output->changes_results ||
          (output->misses_results && !was_told(evidence) && evidence->news)))
        return false;

    const char *excuse = evidence_excuse(evidence, evidence->lead);

    if (was_told(evidence))
        excuse = "it said that something had failed";
    else if (!is_substantial(function) && !(function->traits & TRAIT_NEEDED))
        excuse = "it may only show the answer that it did without";
    accuse(evidence, excuse, FINDING_CHANGED_RESULT,
           "the program got past the failure and exited with status 0, but %s", output->example);
    return decide(evidence, excuse ? VERDICT_RECOVERED : VERDICT_IGNORED,
                  "it did all its work, with another result");
}

static bool made_last_call(const struct evidence *evidence)
{
    const GPtrArray *totals = evidence->baseline->clean->recordings->totals;
    const struct site_total *last = totals->len > 0 ? totals->pdata[totals->len - 1] : nullptr;
    const struct site_total *now =
        last ? recordings_total(evidence->outcome->recordings, last->rank, last->site->id)
             : nullptr;

    return now && now->site->counts.successes_after_fault > 0;
}

/* No work was lost, as none was left or the program does none. Only its output shows that it gave
 * up. */
bool rule_gave_up(struct evidence *evidence)
{
    const struct output_change *output =
        evidence->own_verdict ? nullptr : evidence_output(evidence);

    if (!output || output->is_cut || !output->misses_ending || evidence->work.resumed ||
        (evidence->baseline->clean->recordings->needed_calls > 0 ? !output->misses_results
                                                                 : made_last_call(evidence)))
        return false;
    return accuse_of_losing(evidence, evidence_excuse(evidence, evidence->lead), FINDING_EXIT_ZERO,
                            "the program stopped short of its usual end, and exited with status 0",
                            output->example);
}

bool rule_finished(struct evidence *evidence)
{
    return decide(evidence, VERDICT_RECOVERED, "it read the status, and did all its work");
}
