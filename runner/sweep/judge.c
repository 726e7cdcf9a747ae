#include "sweep/hearing.h"

void hearing_point_at(const struct hearing *hearing, struct finding *finding,
                      const struct recording *process, const struct site_record *site,
                      const char *message, bool is_cause)
{
    if (site)
        finding_add_location(finding, recording_name_site(process, hearing->symbols, site), message)
            ->is_cause = is_cause;
}

void hearing_point_at_fault(const struct hearing *hearing, struct finding *finding,
                            const struct fired *fault)
{
    if (fault->site->id != hearing_fault(hearing, 0)->site->id)
        hearing_point_at(hearing, finding, fault->process, fault->site, "this call failed", true);
}

void hearing_decide(struct hearing *hearing, enum verdict verdict, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_free(hearing->trial->reason);
    hearing->trial->reason = g_strdup_vprintf(format, arguments);
    hearing->trial->verdict = verdict;
    va_end(arguments);
}

/* Also returns a function that the run needed, the clean run did not, and nothing models. */
static const char *collect_faults(struct hearing *hearing)
{
    const GPtrArray *processes = hearing->outcome->trace->processes;
    const char *unmodelled = nullptr;

    for (unsigned index = 0; index < processes->len; index++) {
        const struct recording *process = processes->pdata[index];

        for (unsigned number = 0; number < process->events->len; number++) {
            const struct event_record *event = process->events->pdata[number];
            const struct site_record *site = recording_site(process, event->site);
            struct fired fault = {process, event, site, site_function(site)};

            if (event->kind == EVENT_FAULT)
                g_array_append_val(hearing->faults, fault);
            if (event->kind == EVENT_UNMODELLED && !fault.function->releases &&
                !baseline_total(hearing->baseline, process, site->id))
                unmodelled = function_name(fault.function);
        }
    }
    return unmodelled;
}

/* For a call that the clean run does not make. Gathering facts for a message is no change of
 * course. A second try is, and so is whatever a program does that tests a call's output and not its
 * status. */
static bool changes_course(const struct hearing *hearing, const struct function *function)
{
    for (unsigned index = 0; index < hearing->faults->len; index++) {
        const struct fired *fault = hearing_fault(hearing, index);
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

static struct course course_of(const struct hearing *hearing)
{
    const struct baseline *baseline = hearing->baseline;
    const struct trace *clean = baseline->clean->trace, *trace = hearing->outcome->trace;
    struct course course = {.is_same = true};

    for (unsigned index = 0; index < clean->totals->len; index++) {
        const struct site_total *usual = clean->totals->pdata[index];
        const struct site_total *now = trace_total(trace, usual->rank, usual->site->id);
        const struct function *function = site_function(usual->site);
        uint64_t calls = now ? now->calls : 0;
        bool is_expected = trace_total(baseline->again->trace, usual->rank, usual->site->id);

        if (!function_repeats_alike(function) || calls == usual->calls || !is_expected ||
            (calls > 0 && !baseline_is_steady_at(baseline, usual)))
            continue;
        course.is_same = false;
        course.lost_work |= calls < usual->calls && is_substantial(function);
    }
    for (unsigned index = 0; index < trace->totals->len; index++) {
        const struct site_total *now = trace->totals->pdata[index];
        const struct function *function = site_function(now->site);

        if (!trace_total(clean, now->rank, now->site->id) &&
            !trace_total(baseline->again->trace, now->rank, now->site->id) &&
            changes_course(hearing, function))
            course.is_same = false;
    }
    course.resumed = has_resumed(hearing_fault(hearing, hearing->faults->len - 1));
    return course;
}

static void name_first_fault(const struct hearing *hearing)
{
    const struct fired *fault = hearing_fault(hearing, 0);
    struct trial *trial = hearing->trial;

    trial->function = g_strdup(function_name(fault->function));
    trial->error = g_strdup(catalog_status_name(fault->function->library, fault->event->code));
    trial->site = g_strdup_printf(SITE_ID_FORMAT, fault->site->id);
    trial->stack = recording_name_site(fault->process, hearing->symbols, fault->site);
}

static void hear_faults(struct hearing *hearing, const char *unmodelled)
{
    const struct baseline *baseline = hearing->baseline;

    name_first_fault(hearing);
    hearing->course = course_of(hearing);
    hearing->output = transcript_compare(baseline->transcript, hearing->outcome);
    judge_ranks(hearing);
    if (!outcomes_end_alike(baseline->clean, baseline->again)) {
        hearing_decide(hearing, VERDICT_INCONCLUSIVE, "the clean run is not repeatable");
    } else if (unmodelled) {
        hearing_decide(hearing, VERDICT_INCONCLUSIVE,
                       "the error path calls %s, which the simulated device does not model",
                       unmodelled);
    } else if (judge_disaster(hearing)) {
        judge_handles(hearing);
    } else if (hearing->outcome->trace->incomplete) {
        hearing_decide(hearing, VERDICT_INCONCLUSIVE, "the run could not be recorded in full");
    } else {
        judge_handles(hearing);
        judge_conduct(hearing);
        judge_stale_errors(hearing);
        judge_error_texts(hearing);
        judge_resources(hearing);
    }
}

struct trial *judge(const struct baseline *baseline, const struct outcome *outcome,
                    struct symbols *symbols)
{
    g_autoptr(GArray) faults = g_array_new(FALSE, FALSE, sizeof(struct fired));
    struct trial *trial = trial_new();
    struct hearing hearing = {baseline, outcome, symbols, trial, .faults = faults};
    const char *unmodelled = collect_faults(&hearing);
    g_autofree char *ending = ending_text(outcome->exit_status, outcome->signal);

    trial->engine = outcome->engine;
    trial->exit_status = outcome->exit_status;
    trial->signal = outcome->signal;
    trial->duration_s = outcome->duration_s;
    trial->output = g_strdup(outcome->excerpt);
    if (outcome->was_cut_off)
        hearing_decide(&hearing, VERDICT_INCONCLUSIVE, "the run was cut off");
    else if (faults->len > 0)
        hear_faults(&hearing, unmodelled);
    else if (outcome->trace->incomplete)
        hearing_decide(&hearing, VERDICT_INCONCLUSIVE, "the run could not be recorded in full");
    else
        hearing_decide(&hearing, VERDICT_NOT_REACHED, "the program %s without making the call",
                       outcome->hang ? "stopped making progress" : ending);
    return trial;
}
