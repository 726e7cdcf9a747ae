/* Findings about what the program did with an error, or with a handle, once a call had failed. */
#include "judge/places.h"
#include "judge/rules.h"
#include "symbols/ownership.h"

static const char *name_of(const struct site_record *site)
{
    return function_name(site_function(site));
}

static bool was_handled_before(const struct fired *fault, const struct event_record *read)
{
    const struct event_record *text =
        recording_event(fault->process, EVENT_TEXT, 0, fault->site->id);
    const struct event_record *check =
        recording_event(fault->process, EVENT_CHECKED, fault->site->id, 0);
    bool is_looked_at = function_does_work(fault->function) ? fault->event->detail & STATUS_TESTED
                                                            : !fault->is_unread;

    return is_looked_at || (fault->function->traits & TRAIT_HINT) ||
           (text && text->order < read->order) || (check && check->order < read->order);
}

/* A read that only clears the slot blames nothing. */
static bool was_acted_on(const struct evidence *evidence, const struct fired *fault,
                         const struct event_record *read)
{
    const struct event_record *text =
        recording_event(fault->process, EVENT_TEXT, 0, fault->site->id);

    return fault->process->header->last_work_order < read->order &&
           (evidence->trial->verdict == VERDICT_REPORTED ||
            evidence->trial->verdict == VERDICT_ABORTED || evidence->work.is_lost ||
            (text && text->order > read->order));
}

static const struct event_record *read_after_work(const struct fired *fault)
{
    for (unsigned index = 0; index < fault->process->events->len; index++) {
        const struct event_record *event = fault->process->events->pdata[index];

        if (event->kind == EVENT_SLOT_READ && event->other == fault->site->id &&
            event->code == fault->event->code && (event->detail & SLOT_AFTER_WORK))
            return event;
    }
    return nullptr;
}

bool rule_stale_error(struct evidence *evidence)
{
    FOR_EACH_FAULT(fault, evidence)
    {
        const struct recording *process = fault->process;
        const struct event_record *read = read_after_work(fault);
        bool cleans_up = fault->function->traits & TRAIT_CLEANS_UP;

        /* One check after several launches is meant to cover them all. */
        if (!read || has_flag(fault, FAULT_STICKY | FAULT_DEFERRED) ||
            !baseline_total(evidence->baseline, process, read->site) ||
            !was_acted_on(evidence, fault, read) || !(was_handled_before(fault, read) || cleans_up))
            continue;

        g_autoptr(GPtrArray) place = place_that_drops_status(evidence, fault);
        struct finding *finding = accuse(
            evidence, cleans_up ? "the call only cleans up" : excuse_if_foreign(place),
            FINDING_STALE_ERROR,
            "the program got past this failure, but %s stayed in the last-error slot and was "
            "blamed on later work",
            catalog_status_name(LIBRARY_RUNTIME, read->code));

        point_at_fault(evidence, finding, fault);
        point_at(evidence, finding, process, recording_site(process, read->site),
                 "read here, after work that succeeded", false);
        return true;
    }
    return false;
}

static bool has_printed_number(const struct evidence *evidence, int number)
{
    g_autofree char *pattern = g_strdup_printf("(?<![\\w.:])%d\\b", number);

    return evidence->outcome->excerpt &&
           g_regex_match_simple(pattern, evidence->outcome->excerpt, G_REGEX_RAW, 0);
}

static bool report_wrong_text(struct evidence *evidence, const struct recording *process,
                              const struct event_record *event)
{
    if (event->kind != EVENT_WRONG_TEXT || !event->other)
        return false;

    const struct event_record *fault = recording_event(process, EVENT_FAULT, event->other, 0);

    /* Some programs look up the text of every status, success included. */
    if (!fault || (event->code == 0 && baseline_total(evidence->baseline, process, event->site)) ||
        baseline_has_event(evidence->baseline, process, event->site, EVENT_WRONG_TEXT) ||
        recording_event(process, EVENT_TEXT, 0, event->other))
        return false;

    const struct site_record *site = recording_site(process, event->site);
    const struct function *failed = site_function(recording_site(process, event->other));
    /* A message may give one library's status, and beside it another's last error. */
    bool is_aside = site_function(site)->library != failed->library &&
                    has_printed_number(evidence, fault->code);
    g_autoptr(GPtrArray) place = recording_name_site(process, evidence->symbols, site);
    const char *excuse = excuse_if_foreign(place);
    struct finding *finding =
        event->code == 0
            ? accuse(evidence, is_aside ? "it shows the true status too" : excuse,
                     FINDING_MISREPORTED,
                     "%s was given success, so the message says that nothing went wrong",
                     name_of(site))
            : accuse(evidence, excuse, FINDING_MISREPORTED,
                     "%s was given %s, a status of %s, which it takes for %s", name_of(site),
                     catalog_status_name(failed->library, event->code),
                     catalog_text(function_library(failed)->title),
                     catalog_status_name(site_function(site)->library, event->code));

    point_at(evidence, finding, process, site, "the text is looked up here", true);
    return true;
}

static bool report_bad_handle(struct evidence *evidence, const struct recording *process,
                              const struct event_record *event)
{
    const struct site_record *site = recording_site(process, event->site);
    const struct site_record *other = recording_site(process, event->other);
    bool is_output = event->kind == EVENT_USED_OUTPUT,
         is_unknown = event->kind == EVENT_USED_UNKNOWN;

    if (!(is_unknown ? process->header->faults
                     : other && (is_output || event->kind == EVENT_USED_RELEASED)) ||
        event->detail >= RESOURCE_COUNT ||
        baseline_has_event(evidence->baseline, process, event->site, event->kind) ||
        baseline_has_event(evidence->baseline, process, event->site, EVENT_FAILURE))
        return false;

    g_autoptr(GPtrArray) place = place_in_common(evidence, process, site, other ? other : site);
    const char *resource = catalog_text(catalog_resource_names[event->detail]);
    const char *excuse = excuse_if_foreign(place);

    /* EXPECT_EQ() goes on by design, and what follows in the test only echoes the failure. */
    if (!excuse && evidence->own_verdict == OWN_FAILED && place->len > 0 &&
        frame_is_test_body(place->pdata[0]) && is_output)
        excuse = "the test had already failed";

    struct finding *finding =
        is_unknown ? accuse(evidence, excuse, FINDING_BAD_HANDLE,
                            "%s refused a %s that the program never got", name_of(site), resource)
                   : accuse(evidence, excuse, FINDING_BAD_HANDLE,
                            is_output ? "%s was given the %s that %s had failed to provide"
                                      : "%s was given the %s that %s had already released",
                            name_of(site), resource, name_of(other));

    point_at(evidence, finding, process, site,
             site_function(site)->releases ? "released here" : "used here", !is_output);
    if (!is_output)
        point_at(evidence, finding, process, other, "it was gone from here on", false);
    return true;
}

/* Reports the first such event of any process. What follows it is mostly its consequence. */
static bool report_first(struct evidence *evidence,
                         bool (*report)(struct evidence *, const struct recording *,
                                        const struct event_record *))
{
    const GPtrArray *processes = evidence->outcome->recordings->processes;

    for (unsigned index = 0; index < processes->len; index++) {
        const struct recording *process = processes->pdata[index];

        for (unsigned number = 0; number < process->events->len; number++)
            if (report(evidence, process, process->events->pdata[number]))
                return true;
    }
    return false;
}

bool rule_wrong_text(struct evidence *evidence)
{
    return report_first(evidence, report_wrong_text);
}

bool rule_bad_handle(struct evidence *evidence)
{
    return report_first(evidence, report_bad_handle);
}
