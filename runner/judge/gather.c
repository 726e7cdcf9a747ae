#include "judge/gather.h"

#include "judge/places.h"

static void collect_faults(struct evidence *evidence)
{
    const GPtrArray *processes = evidence->outcome->recordings->processes;

    for (unsigned index = 0; index < processes->len; index++) {
        const struct recording *process = processes->pdata[index];

        for (unsigned number = 0; number < process->events->len; number++) {
            const struct event_record *event = process->events->pdata[number];
            const struct site_record *site = recording_site(process, event->site);
            struct fired fault = {process, event, site, .function = site_function(site)};

            if (event->kind == EVENT_FAULT)
                g_array_append_val(evidence->faults, fault);
            if (event->kind == EVENT_UNMODELLED && !(fault.function->traits & TRAIT_CLEANS_UP) &&
                !baseline_total(evidence->baseline, process, site->id))
                evidence->unmodelled = function_name(fault.function);
        }
    }
}

/* A program that fails may have read its variable through a pointer after all. */
static bool drops_status(const struct evidence *evidence, const struct event_record *event)
{
    return event->detail &
           (STATUS_DROPPED | (outcome_failed(evidence->outcome) ? 0 : STATUS_STORED));
}

/* One check of the slot may cover several launches, or a run of calls with no work between. */
static bool was_read_from_slot(const struct evidence *evidence, const struct fired *fault)
{
    bool is_work = function_does_work(fault->function);

    for (unsigned index = 0; index < fault->process->events->len; index++) {
        const struct event_record *read = fault->process->events->pdata[index];

        if (read->kind == EVENT_SLOT_READ && read->order > fault->event->order &&
            read->thread == fault->event->thread && !drops_status(evidence, read) &&
            (is_work || !(read->detail & SLOT_AFTER_WORK)))
            return true;
    }
    return false;
}

/* Work that fails later is heard of from some other call, or from a callback. */
static bool was_heard_later(const struct evidence *evidence, const struct fired *fault)
{
    for (unsigned index = 0; index < fault->process->events->len; index++) {
        const struct event_record *event = fault->process->events->pdata[index];

        if ((event->kind == EVENT_FAILURE || event->kind == EVENT_SLOT_READ) &&
            event->order > fault->event->order && !drops_status(evidence, event))
            return true;
    }
    return outcome_failed(evidence->outcome) || evidence->news || !evidence->work.is_same;
}

static bool is_unread(const struct evidence *evidence, const struct fired *fault)
{
    if (!is_failure(fault) || has_flag(fault, FAULT_KILLS))
        return false;
    if (has_flag(fault, FAULT_DEFERRED))
        return !was_heard_later(evidence, fault);
    return drops_status(evidence, fault->event) && !was_read_from_slot(evidence, fault) &&
           !is_made_for_script(evidence, fault->process, fault->site);
}

static bool is_new_site(const struct baseline *baseline, const struct site_total *total)
{
    return !recordings_total(baseline->clean->recordings, total->rank, total->site->id) &&
           !recordings_total(baseline->again->recordings, total->rank, total->site->id);
}

/* Gathering facts for a message, or cleaning up, is no other way to get the job done. */
static bool tries_another_way(const struct evidence *evidence)
{
    const GPtrArray *totals = evidence->outcome->recordings->totals;

    for (unsigned index = 0; index < totals->len; index++) {
        const struct site_total *total = totals->pdata[index];
        const struct function *function = site_function(total->site);

        if (is_new_site(evidence->baseline, total) && !(function->traits & TRAIT_CLEANS_UP) &&
            (is_substantial(function) || (function->traits & TRAIT_NEEDED) ||
             function == evidence->lead->function))
            return true;
    }
    return false;
}

/* The main thread may leave the work to others. One worker's work says nothing of another's. */
static bool has_resumed(const struct fired *fault)
{
    const struct recording_header *header = fault->process->header;

    if (fault->event->thread == header->pid)
        return header->last_work_order > fault->event->order;
    return recording_event(fault->process, EVENT_RESUMED, fault->site->id, 0);
}

static struct work_difference work_difference_of(const struct evidence *evidence)
{
    const struct recordings *clean = evidence->baseline->clean->recordings,
                            *again = evidence->baseline->again->recordings,
                            *now = evidence->outcome->recordings;
    const struct fired *last =
        &g_array_index(evidence->faults, struct fired, evidence->faults->len - 1);
    bool has_other_way = tries_another_way(evidence);
    struct work_difference work = {
        .is_same = !has_other_way && now->needed_calls == clean->needed_calls,
        .resumed = has_resumed(last),
    };

    /* A retry makes up for a lost context only once the device works again. */
    work.is_lost = evidence->has_lost_context && !work.resumed && clean->needed_calls > 0;
    for (enum work_kind kind = 0; kind < WORK_KIND_COUNT; kind++) {
        bool is_fewer = now->work[kind] < MIN(clean->work[kind], again->work[kind]);

        if (kind == WORK_ORDERING && has_other_way)
            continue;
        /* Where the amount varies by itself, no count shows that a failed call was made up for. */
        if (clean->work[kind] != again->work[kind])
            work.is_lost |=
                (is_fewer && !work.resumed) || function_work_kind(last->function) == kind;
        else
            work.is_lost |= is_fewer;
    }
    return work;
}

void evidence_gather(struct evidence *evidence, uint64_t lead_site)
{
    collect_faults(evidence);
    FOR_EACH_FAULT(fault, evidence)
    {
        if (!evidence->lead && (!lead_site || fault->site->id == lead_site))
            evidence->lead = fault;
        evidence->was_checked |=
            recording_event(fault->process, EVENT_CHECKED, fault->site->id, 0) != nullptr;
        evidence->has_lost_context |= has_flag(fault, FAULT_STICKY);
    }
    if (!evidence->lead)
        return;
    evidence->work = work_difference_of(evidence);
    evidence->news = results_find_news(evidence->baseline->results, evidence->outcome);
    evidence->own_verdict = formats_own_verdict(evidence->baseline, evidence->outcome);
    evidence->sanitizer = formats_sanitizer_report(evidence->baseline, evidence->outcome);
    evidence->has_failed = outcome_failed(evidence->outcome);
    for (unsigned index = 0; index < evidence->faults->len; index++) {
        struct fired *fault = &g_array_index(evidence->faults, struct fired, index);

        fault->is_unread = is_unread(evidence, fault);
    }
    if (evidence->lead->is_unread && !has_flag(evidence->lead, FAULT_DEFERRED)) {
        g_autoptr(GPtrArray) dropper = place_that_drops_status(evidence, evidence->lead);

        evidence->foreign_cause = foreign_name(dropper);
    }
}
