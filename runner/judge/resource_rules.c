/* Findings about what the clean run releases or ends, and the trial does not. */
#include "judge/evidence.h"
#include "symbols/names.h"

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
    return evidence->calls.resumed && (evidence->trial->verdict == VERDICT_RECOVERED ||
                                       evidence->trial->verdict == VERDICT_IGNORED);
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

static bool worked_on_wrong_device(const struct evidence *evidence, const struct recording *process)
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
           worked_on_wrong_device(evidence, process);
}

static void judge_scope(struct evidence *evidence, const struct fired *fault,
                        const struct site_record *site, const struct site_total *usual)
{
    bool is_device = site->function == FN_cudaSetDevice;
    const char *owner;

    if ((is_device && !is_meant_to_be_undone(evidence, fault->process, site, usual)) ||
        !(handed_back(evidence, fault, site, &owner) || carried_on(evidence)))
        return;

    struct finding *finding =
        finding_add(evidence->trial->findings, FINDING_UNBALANCED, "%s returned %s",
                    name_short(owner, "the code"),
                    is_device                             ? "without restoring the current device"
                    : site->function == FN_ncclGroupStart ? "with an NCCL group still open"
                                                          : "with a stream still being captured");

    evidence_point_at(evidence, finding, fault->process, site,
                      is_device ? "the device was switched here" : "begun here", true);
}

static void report_leak(struct evidence *evidence, const struct fired *fault,
                        const struct site_record *site, const char *owner)
{
    const struct function *function = site_function(site);
    struct finding *finding = finding_add(
        evidence->trial->findings, FINDING_LEAK,
        "%s returned without releasing the %s from %s, which the clean run releases",
        name_short(owner, "the code"), catalog_text(catalog_resource_names[function->acquires]),
        function_name(function));

    evidence_point_at(evidence, finding, fault->process, site, "acquired here", true);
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
            fault = (struct fired){process, event, site, site_function(site)};
    }
    return fault;
}

static void judge_process(struct evidence *evidence, const struct fired *injected)
{
    const struct fired stopping = stopping_failure(evidence, *injected), *fault = &stopping;
    const struct recording *process = fault->process;
    /* What is still in use, as "not ready" says, may be kept for a later look. */
    bool is_excused = !is_failure(injected) || (clean_up_failed(process) && !carried_on(evidence));
    const struct site_record *first_noted = nullptr;
    uint64_t noted = 0;
    unsigned leaks = 0;

    for (unsigned index = 0; index < process->sites->len && leaks < LEAKS_SHOWN; index++) {
        const struct site_record *site = process->sites->pdata[index];
        const struct site_total *usual = baseline_total(evidence->baseline, process, site->id);
        uint64_t count = left_over(site, usual);
        const char *owner;

        /* The communicators of a group come to be only when it ends well. */
        if (count == 0 || (site_function(site)->acquires == RESOURCE_COMMUNICATOR &&
                           fault->site->function == FN_ncclGroupEnd))
            continue;
        if (!site_function(site)->acquires) {
            judge_scope(evidence, fault, site, usual);
        } else if (!is_excused &&
                   (handed_back(evidence, fault, site, &owner) || carried_on(evidence))) {
            report_leak(evidence, fault, site, owner);
            leaks++;
        } else {
            first_noted = first_noted ? first_noted : site;
            noted += count;
        }
    }
    if (noted > 0)
        evidence_point_at(evidence,
                          finding_add(evidence->trial->notes, FINDING_LEAK,
                                      "%" PRIu64 " %s still live when the process ended", noted,
                                      noted == 1 ? "resource was" : "resources were"),
                          process, first_noted, "acquired here", true);
}

void judge_resources(struct evidence *evidence)
{
    /* Each faulted process is judged once, by its last fault. */
    for (unsigned index = 0; index < evidence->faults->len; index++) {
        const struct fired *fault = evidence_fault(evidence, index);

        if (index + 1 == evidence->faults->len || fault[1].process != fault->process)
            judge_process(evidence, fault);
    }
}
