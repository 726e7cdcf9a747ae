#include "sweep/harness.h"

#include "coverage/calls.h"
#include "process/interrupt.h"
#include "process/progress.h"

/* Trials share a GPU's memory, and too many at once would run out of it for real. */
constexpr unsigned JOBS_ON_A_GPU = 4;

static unsigned jobs_for(const struct subject *subject, const struct sweep_options *options)
{
    g_autofree char *device = subject_device(subject);
    unsigned processors = g_get_num_processors();

    if (subject->runs_alone || options->jobs)
        return subject->runs_alone ? 1 : options->jobs;
    return g_str_equal(device, "gpu") ? MIN(processors, JOBS_ON_A_GPU) : processors;
}

static bool explain_no_calls(const struct outcome *clean, struct error *err)
{
    g_autofree char *ending = ending_text(clean->exit_status, clean->signal);
    g_autofree char *said = g_strchomp(g_strconcat(clean->injector, clean->excerpt, nullptr));

    return error_set(err, "no GPU call was seen, so there is nothing to sweep; the command %s%s%s",
                     ending, *said ? ", and said:\n" : "", said);
}

/* Sets `*baseline`, to NULL if the clean runs were cut off. */
static bool prepare(struct harness *harness, struct baseline **baseline, int64_t end_us,
                    struct error *err)
{
    const struct subject *subject = harness->batch.subject;
    struct sweep *sweep = harness->sweep;

    if (!sweep->device) {
        sweep->device = subject_device(subject);
        sweep->memory = g_strdup(g_environ_getenv(subject->environment, "FAULT_MEMORY"));
    }
    progress_show("clean run", 0, 0, 0);
    if (!baseline_take(subject, &harness->options->expectations, end_us, baseline, err) ||
        !*baseline)
        return false;
    if ((*baseline)->clean->recordings->totals->len == 0 && !subject->test)
        return explain_no_calls((*baseline)->clean, err);
    baseline_report(*baseline, subject, sweep);
    harness->baseline = *baseline;
    harness->batch.jobs = jobs_for(subject, harness->options);
    harness->batch.limits = time_limits_for((*baseline)->clean, harness->options->timeout_s);
    return true;
}

bool harness_each(struct suite *suite, const struct sweep_options *options, struct sweep *sweep,
                  bool (*work)(const struct harness *, void *data, struct error *), void *data,
                  struct error *err)
{
    int64_t start_us = g_get_monotonic_time();
    int64_t end_us =
        options->budget_s > 0 ? start_us + (int64_t)(options->budget_s * G_USEC_PER_SEC) : 0;
    struct harness harness = {options, sweep, .symbols = symbols_new(),
                              .tried = g_hash_table_new(nullptr, nullptr)};
    bool is_good;

    sweep->shard = (int)options->plan.shard;
    sweep->shard_count = (int)options->plan.shard_count;
    while ((is_good = suite_next(suite, &harness.batch.subject, err)) && harness.batch.subject) {
        struct baseline *baseline;

        harness.batch.deadline_us = suite_share(suite, end_us);
        if (prepare(&harness, &baseline, end_us, err))
            is_good = baseline->clean->recordings->incomplete || work(&harness, data, err);
        else if ((is_good = !baseline && engine_must_stop(end_us)))
            sweep_add_cut(sweep, "before the clean runs had finished");
        g_clear_pointer(&baseline, baseline_free);
        if (!is_good)
            break;
    }
    progress_clear();
    if (!interrupt_signal())
        suite_report(suite, sweep);

    sweep->duration_s = (double)(g_get_monotonic_time() - start_us) / G_USEC_PER_SEC;
    if (!interrupt_signal())
        calls_find(harness.symbols, sweep);
    g_hash_table_unref(harness.tried);
    symbols_free(harness.symbols);
    return is_good;
}

struct plan harness_plan(const struct harness *harness)
{
    struct plan plan = {harness->baseline, &harness->options->plan,
                        harness->symbols,  harness->batch.subject->test,
                        harness->sweep,    .tried = harness->tried};

    plan_make(&plan);
    return plan;
}

struct batch harness_confirming(const struct harness *harness)
{
    struct batch batch = harness->batch;

    batch.jobs = 1;
    batch.limits = time_limits_doubled(batch.limits);
    return batch;
}

void trial_withdraw_finding(struct trial *trial, unsigned index)
{
    struct finding *finding = g_ptr_array_steal_index(trial->findings, index);
    g_autofree char *message = finding->message;

    finding->message = g_strconcat("seen only once: ", message, nullptr);
    g_ptr_array_add(trial->notes, finding);
}

void trial_withdraw(struct trial *trial, char *reason)
{
    g_free(trial->reason);
    g_free(trial->rule);
    trial->reason = reason;
    trial->rule = g_strdup("unconfirmed");
    trial->verdict = VERDICT_INCONCLUSIVE;
    while (trial->findings->len > 0)
        trial_withdraw_finding(trial, 0);
}

void sweep_add_cut(struct sweep *sweep, const char *what)
{
    if (interrupt_signal())
        sweep_add_gap(sweep, GAP_INTERRUPTED, "the sweep was interrupted %s", what);
    else
        sweep_add_gap(sweep, GAP_BUDGET, "the time budget ran out %s", what);
}
