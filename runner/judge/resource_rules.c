/* Findings about what the clean run releases or ends, and the trial does not. */
#include "judge/places.h"
#include "judge/rules.h"
#include "symbols/names.h"
#include "symbols/ownership.h"

constexpr int LEAKS_SHOWN = 8;

/* How many more are left at `site` than the clean run leaves; 0 if that releases none there. */
static uint64_t left_over(const struct site_record *site, const struct site_total *usual)
{
    uint64_t gone = site->counts.released + site->counts.reset;
    uint64_t left = site->counts.acquired - MIN(gone, site->counts.acquired);

    return usual && usual->released > 0 && left > usual->unreleased ? left - usual->unreleased : 0;
}

/* A program that did not stop on the error has no excuse for what it leaves. */
static bool carried_on(const struct evidence *evidence)
{
    return evidence->work.resumed && !evidence->has_failed && !evidence->own_verdict;
}

/* Once releases fail, there is little point in trying the rest. */
static bool clean_up_failed(const struct recording *process)
{
    for (unsigned index = 0; index < process->sites->len; index++) {
        const struct site_record *site = process->sites->pdata[index];

        if (site_function(site)->releases && site->counts.failures > 0 &&
            site->counts.successes_after_fault == 0)
            return true;
    }
    return false;
}

bool uses_unusual_device(const struct evidence *evidence, const struct recording *process)
{
    for (unsigned index = 0; index < process->sites->len; index++) {
        const struct site_record *site = process->sites->pdata[index];
        const struct site_total *usual = baseline_total(evidence->baseline, process, site->id);

        if (usual && is_substantial(site_function(site)) &&
            (site->counts.devices & ~usual->devices))
            return true;
    }
    return false;
}

/* A loop over the devices also goes back to one that it has left, and restores nothing. */
static bool is_meant_to_be_undone(const struct evidence *evidence, const struct recording *process,
                                  const struct site_record *site, const struct site_total *usual)
{
    bool is_one_device = (usual->devices & (usual->devices - 1)) == 0;

    return ((site->flags & SITE_SAVED_DEVICE) && is_one_device) ||
           uses_unusual_device(evidence, process);
}

static const char *scope_left(const struct site_record *site)
{
    switch (site->function) {
    case FN_cudaSetDevice:
        return "without restoring the current device";
    case FN_ncclGroupStart:
        return "with an NCCL group still open";
    case FN_cuCtxPushCurrent:
        return "with a context still pushed";
    default:
        return "with a stream still being captured";
    }
}

/* A failed assertion leaves a test at once, by design. */
static const char *excuse_for(const struct evidence *evidence, const struct fired *fault,
                              const struct site_record *site)
{
    g_autoptr(GPtrArray) place = place_in_common(evidence, fault->process, fault->site, site);

    if (place->len > 0 && frame_is_test_body(place->pdata[0]))
        return "that is a test, which has failed";
    return is_made_for_script(evidence, fault->process, site) ? "it belongs to a Python package"
                                                              : excuse_if_foreign(place);
}

static void judge_scope(struct evidence *evidence, const struct fired *fault,
                        const struct site_record *site, const struct site_total *usual)
{
    bool is_device = site->function == FN_cudaSetDevice;
    const char *owner;

    if ((is_device && !is_meant_to_be_undone(evidence, fault->process, site, usual)) ||
        !(handed_back(evidence, fault, site, &owner) || carried_on(evidence)))
        return;
    point_at(evidence,
             accuse(evidence, excuse_for(evidence, fault, site), FINDING_UNBALANCED,
                    "%s returned %s", name_short(owner, "the code"), scope_left(site)),
             fault->process, site, is_device ? "the device was switched here" : "begun here", true);
}

static void report_leak(struct evidence *evidence, const struct fired *fault,
                        const struct site_record *site, const char *owner)
{
    const struct function *function = site_function(site);

    point_at(evidence,
             accuse(evidence, excuse_for(evidence, fault, site), FINDING_LEAK,
                    "%s returned without releasing the %s from %s, which the clean run releases",
                    name_short(owner, "the code"),
                    catalog_text(catalog_resource_names[function->acquires]),
                    function_name(function)),
             fault->process, site, "acquired here", true);
}

/* A program may learn of a fault only from a later call, and then it is that one that it hands
 * back. */
static struct fired stopping_failure(const struct evidence *evidence, struct fired fault)
{
    const struct recording *process = fault.process;

    for (unsigned index = 0; index < process->events->len; index++) {
        const struct event_record *event = process->events->pdata[index];
        const struct site_record *site = recording_site(process, event->site);

        if ((event->kind == EVENT_FAILURE || event->kind == EVENT_SLOT_READ) &&
            event->order > fault.event->order && event->thread == fault.event->thread &&
            !site_function(site)->releases && baseline_total(evidence->baseline, process, site->id))
            fault = (struct fired){process, event, site, .function = site_function(site)};
    }
    return fault;
}

static void find_open_scopes(struct evidence *evidence, const struct fired *fault, bool)
{
    for (unsigned index = 0; index < fault->process->sites->len; index++) {
        const struct site_record *site = fault->process->sites->pdata[index];
        const struct site_total *usual =
            baseline_total(evidence->baseline, fault->process, site->id);

        if (!site_function(site)->acquires && left_over(site, usual) > 0)
            judge_scope(evidence, fault, site, usual);
    }
}

static void find_leaks(struct evidence *evidence, const struct fired *fault, bool is_failure)
{
    const struct recording *process = fault->process;
    /* What is still in use, as "not ready" says, may be kept for a later look. */
    bool is_excused = !is_failure || (clean_up_failed(process) && !carried_on(evidence));
    const struct site_record *first_noted = nullptr;
    uint64_t noted = 0;
    unsigned leaks = 0;

    for (unsigned index = 0; index < process->sites->len && leaks < LEAKS_SHOWN; index++) {
        const struct site_record *site = process->sites->pdata[index];
        const struct site_total *usual = baseline_total(evidence->baseline, process, site->id);
        uint64_t count = site_function(site)->acquires ? left_over(site, usual) : 0;
        const char *owner;

        /* The communicators of a group come to be only when it ends well. */
        if (count == 0 || (site_function(site)->acquires == RESOURCE_COMMUNICATOR &&
                           fault->site->function == FN_ncclGroupEnd))
            continue;
        if (!is_excused && process->header->knows_owners && site->counts.ownerless > 0 &&
            (handed_back(evidence, fault, site, &owner) || carried_on(evidence))) {
            report_leak(evidence, fault, site, owner);
            leaks++;
        } else {
            first_noted = first_noted ? first_noted : site;
            noted += count;
        }
    }
    if (noted > 0)
        point_at(evidence,
                 finding_add(evidence->trial->notes, FINDING_LEAK,
                             "%" PRIu64 " %s still live when the process ended", noted,
                             noted == 1 ? "resource was" : "resources were"),
                 process, first_noted, "acquired here", true);
}

/* Each faulted process is judged once, by its last fault. */
static bool for_each_process(struct evidence *evidence,
                             void (*find)(struct evidence *, const struct fired *, bool is_failure))
{
    FOR_EACH_FAULT(fault, evidence)
    {
        if ((fault + 1 != fault_end && fault[1].process == fault->process) ||
            has_flag(fault, FAULT_KILLS))
            continue;

        struct fired stopping = stopping_failure(evidence, *fault);

        find(evidence, &stopping, is_failure(fault));
    }
    return true;
}

bool rule_left_open(struct evidence *evidence)
{
    return for_each_process(evidence, find_open_scopes);
}

bool rule_leak(struct evidence *evidence)
{
    return for_each_process(evidence, find_leaks);
}

bool rule_popped_twice(struct evidence *evidence)
{
    const struct recording *process = evidence->lead->process;

    for (unsigned index = 0; index < process->sites->len; index++) {
        const struct site_record *site = process->sites->pdata[index];
        const struct site_total *usual = baseline_total(evidence->baseline, process, site->id);

        if (site->function != FN_cuCtxPopCurrent || !usual ||
            site->counts.most_pops <= usual->site->counts.most_pops)
            continue;
        point_at(
            evidence,
            accuse(
                evidence, excuse_for(evidence, evidence->lead, site), FINDING_UNBALANCED,
                "more contexts were popped than pushed, so the caller's own is no longer current"),
            process, site, "this pops one too many", true);
        return true;
    }
    return false;
}

bool rule_host_leak(struct evidence *evidence)
{
    return evidence->sanitizer == SANITIZER_LEAK &&
           accuse(evidence,
                  evidence->own_verdict == OWN_FAILED ? "a test that fails may leave at once"
                                                      : nullptr,
                  FINDING_LEAK,
                  "LeakSanitizer found a leak of host memory that the clean run does not have");
}
