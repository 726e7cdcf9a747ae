#include "engine/baseline.h"
#include "engine/kept_runs.h"

struct baseline *baseline_new(struct outcome *clean, struct outcome *again,
                              const struct expectations *expectations)
{
    struct baseline *baseline = g_new(struct baseline, 1);

    *baseline = (struct baseline){clean, again ? again : clean,
                                  g_ptr_array_new_with_free_func((GDestroyNotify)outcome_free),
                                  .expectations = expectations};
    g_ptr_array_add(baseline->runs, clean);
    if (again)
        g_ptr_array_add(baseline->runs, again);
    baseline->results = results_new(baseline->runs, expectations);
    return baseline;
}

void baseline_free(struct baseline *baseline)
{
    results_free(baseline->results);
    g_ptr_array_unref(baseline->runs);
    g_free(baseline);
}

void baseline_add_run(struct baseline *baseline, struct outcome *run)
{

    g_ptr_array_add(baseline->runs, run);
    results_free(baseline->results);
    baseline->results = results_new(baseline->runs, baseline->expectations);
}

bool baseline_take(const struct subject *subject, const struct expectations *expectations,
                   int64_t deadline_us, struct baseline **baseline, struct error *err)
{
    struct batch batch = {.subject = subject, .deadline_us = deadline_us};
    struct request no_fault = {};
    struct outcome *clean, *again = nullptr;

    *baseline = nullptr;
    if (!kept_runs_restart_one(batch, &no_fault, &clean, err))
        return false;
    if (!clean)
        return true;
    batch.limits = time_limits_doubled(time_limits_for(clean, 0));
    if (clean->recordings->totals->len > 0 && !clean->recordings->incomplete &&
        !kept_runs_restart_one(batch, &no_fault, &again, err)) {
        outcome_free(clean);
        return false;
    }
    *baseline = baseline_new(clean, again, expectations);
    (*baseline)->passes_by_expression = subject->criteria && subject->criteria->pass->len > 0;
    return true;
}

static void report_gaps(const struct baseline *baseline, const char *test, struct sweep *sweep)
{
    const struct outcome *clean = baseline->clean, *again = baseline->again;
    g_autofree char *name =
        test ? g_strdup_printf("the clean run of %s", test) : g_strdup("the clean run");
    g_autofree char *ending = ending_text(clean->exit_status, clean->signal);
    g_autofree char *second_ending = ending_text(again->exit_status, again->signal);
    g_auto(GStrv) lines = g_strsplit(clean->injector, "\n", -1);

    if (outcome_failed(clean))
        sweep_add_gap(sweep, GAP_CLEAN_RUN_FAILED, "%s %s, so later sites were not reached", name,
                      clean->timed_out                      ? "took longer than its TIMEOUT"
                      : clean->test_verdict == TEST_SKIPPED ? "was skipped"
                      : clean->test_verdict && !clean->exit_status && !clean->signal ? "failed"
                                                                                     : ending);
    if (clean->check_status > 0)
        sweep_add_gap(sweep, GAP_CLEAN_RUN_FAILED, "--check refuses %s, with status %d: %s", name,
                      clean->check_status, clean->check_output);
    if (!outcomes_end_alike(clean, again))
        sweep_add_gap(sweep, GAP_OTHER, "%s is not repeatable: it %s, and the next time %s", name,
                      ending, again->hang ? "hung" : second_ending);
    if (clean->recordings->incomplete)
        sweep_add_gap(sweep, GAP_LIMIT,
                      "%s could not be recorded in full: it has too many sites, threads or "
                      "processes, or the temporary folder is full",
                      name);
    for (char **line = lines; *line; line++)
        if (strstr(*line, "cannot intercept"))
            sweep_add_gap(sweep, GAP_NOT_INTERCEPTED, "%s", *line);
        else if (strstr(*line, "catalog"))
            sweep_add_gap(sweep, GAP_OTHER, "%s", *line);
}

void baseline_report(const struct baseline *baseline, const struct subject *subject,
                     struct sweep *sweep)
{
    const struct outcome *clean = baseline->clean;
    struct clean_run *run = sweep_add_clean_run(sweep);

    *run = (struct clean_run){.test = g_strdup(subject->test),
                              .command = g_strdupv(subject->command),
                              .directory = g_strdup(subject->directory),
                              .suite = g_strdup(subject->suite),
                              .config = g_strdup(subject->config),
                              .device = subject_device(subject),
                              .input = g_strdup(subject->input),
                              .exit_status = clean->exit_status,
                              .signal = clean->signal,
                              .duration_s = clean->duration_s,
                              .output = g_strdup(clean->excerpt)};
    for (unsigned index = 0; index < clean->recordings->totals->len; index++) {
        const struct site_total *total = clean->recordings->totals->pdata[index];

        run->calls += total->calls;
        if (total->events & 1 << EVENT_UNMODELLED)
            sweep_add_unmodelled(sweep, function_name(site_function(total->site)));
    }
    report_gaps(baseline, subject->test, sweep);
}

const struct site_total *baseline_total(const struct baseline *baseline,
                                        const struct recording *process, uint64_t site)
{
    return recordings_total(baseline->clean->recordings, process->header->rank, site);
}

bool baseline_is_steady_at(const struct baseline *baseline, const struct site_total *total)
{
    const struct site_total *again =
        recordings_total(baseline->again->recordings, total->rank, total->site->id);

    return again && again->calls == total->calls;
}

bool baseline_has_event(const struct baseline *baseline, const struct recording *process,
                        uint64_t site, enum event_kind kind)
{
    const struct site_total *total = baseline_total(baseline, process, site);

    return total && (total->events & 1 << kind);
}

static bool may_exit_alike(const struct recording *left, const struct recording *right)
{
    const struct stack_record *one = recording_stack(left, STACK_AT_EXIT, 0);
    const struct stack_record *other = recording_stack(right, STACK_AT_EXIT, 0);

    if (!one || !other)
        return true;
    for (unsigned index = 0; index < MIN(one->depth, other->depth); index++)
        if (one->frames[index].offset != other->frames[index].offset ||
            !g_str_equal(recording_module(left, &one->frames[index]),
                         recording_module(right, &other->frames[index])))
            return false;
    return true;
}

bool baseline_exits_elsewhere(const struct baseline *baseline, const struct recording *process)
{
    const GPtrArray *processes = baseline->clean->recordings->processes;

    for (unsigned index = 0; index < processes->len; index++)
        if (may_exit_alike(processes->pdata[index], process))
            return false;
    return true;
}
