#include "chaos/search.h"

#include "chaos/mix.h"
#include "chaos/triage.h"
#include "process/interrupt.h"
#include "report/progress.h"

/* Failures are shrunk between waves of this many runs for each job. */
constexpr int WAVE_RUNS = 16;

struct search {
    const struct search_options *options;
    struct sweep *sweep;
    struct symbols *symbols;
    char **specs;
    unsigned planned, ended, failing; /* runs of the current command */
    bool fell_short;
};

static bool run_ended(const struct chaos_run *run, void *data)
{
    struct search *search = data;

    search->failing += run->trial->findings->len > 0;
    search->ended++;
    progress_show("chaos runs", search->ended, search->options->runs ? search->planned : 0,
                  search->failing);
    return true;
}

/* The shards take turns at blocks of seeds, so that each has every spec of the mix. */
static unsigned shard_of(const struct search *search, unsigned index)
{
    unsigned count = search->options->session.plan.shard_count;

    return count ? index / g_strv_length(search->specs) % count + 1 : 0;
}

static GPtrArray *next_wave(const struct search *search, unsigned *next, unsigned end,
                            unsigned size)
{
    GPtrArray *wave = runs_new();

    for (; *next < end && wave->len < size; ++*next) {
        uint64_t seed = search->options->first_seed + *next;

        if (shard_of(search, *next) == search->options->session.plan.shard)
            runs_add(wave, g_strdup(search->specs[seed % g_strv_length(search->specs)]),
                     g_strdup_printf("%" PRIu64, seed));
    }
    return wave;
}

static bool play_waves(struct search *search, const struct arena *arena, struct triage *triage,
                       struct error *err)
{
    unsigned end = search->options->runs ? search->options->runs : CHAOS_RUN_LIMIT;

    search->planned = search->ended = search->failing = 0;
    for (unsigned index = 0; index < search->options->runs; index++)
        search->planned += shard_of(search, index) == search->options->session.plan.shard;
    for (unsigned next = 0; next < end && !engine_must_stop(arena->batch.deadline_us);) {
        g_autoptr(GPtrArray) wave = next_wave(search, &next, end, WAVE_RUNS * arena->batch.jobs);

        if (!runs_play(arena, wave, run_ended, search, err))
            return false;
        for (unsigned i = 0; i < wave->len; i++)
            if (((struct chaos_run *)wave->pdata[i])->trial &&
                !triage_add(triage, wave->pdata[i], err))
                return false;
    }
    search->fell_short |=
        search->ended < search->planned || (search->ended == 0 && !search->options->runs);
    return true;
}

static bool search_baseline(struct search *search, const struct subject *subject,
                            const struct baseline *baseline, int64_t deadline_us, struct error *err)
{
    const struct session_options *options = &search->options->session;
    unsigned jobs = options->jobs ? options->jobs : session_default_jobs(search->sweep->device);
    g_autoptr(GHashTable) stacks =
        g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)g_ptr_array_unref);
    const struct arena arena = {baseline,
                                search->symbols,
                                {.subject = subject,
                                 .jobs = subject->runs_alone ? 1 : jobs,
                                 .patience = patience_for(baseline->clean, options->timeout_s),
                                 .deadline_us = deadline_us},
                                stacks};
    struct arena overtime = arena;
    struct triage triage;

    /* A failure that is found at the last moment is still worth shrinking. */
    if (deadline_us)
        overtime.batch.deadline_us += (deadline_us - g_get_monotonic_time()) / 2;
    triage_init(&triage, &overtime, search->sweep);

    bool is_good = play_waves(search, &arena, &triage, err);

    triage_clear(&triage);
    return is_good;
}

static bool search_subject(struct search *search, const struct subject *subject,
                           int64_t deadline_us, struct error *err)
{
    const char *spec = search->options->spec;
    struct baseline *baseline;

    progress_show("clean run", 0, 0, 0);
    if (!baseline_take(subject, deadline_us, &baseline, err))
        return false;
    if (!baseline) {
        search->fell_short = true;
        return true;
    }

    g_auto(GStrv) specs =
        spec ? g_strdupv((char *[]){(char *)spec, nullptr}) : mix_for(baseline->clean->trace);
    bool is_good = subject->test || baseline->clean->trace->totals->len > 0 ||
                   session_explain_no_calls(baseline->clean, err);

    baseline_report(baseline, subject, search->sweep);
    /* The plan is not run, but making it lists the sites and gives the shards their digest. */
    g_ptr_array_unref(plan_make(baseline, &search->options->session.plan, search->symbols,
                                subject->test, search->sweep));
    search->specs = specs;
    if (specs[0] && baseline->clean->trace->totals->len > 0)
        is_good = search_baseline(search, subject, baseline, deadline_us, err);
    else if (is_good && !subject->test)
        is_good = error_set(err, "the command makes none of the calls that chaos fails by default; "
                                 "name some with --spec");
    baseline_free(baseline);
    return is_good;
}

bool search_run(struct suite *suite, const struct search_options *options, struct sweep *sweep,
                struct error *err)
{
    int64_t start_us = g_get_monotonic_time();
    int64_t end_us = start_us + (int64_t)(options->session.budget_s * G_USEC_PER_SEC);
    struct search search = {.options = options, .sweep = sweep, .symbols = symbols_new()};
    bool is_good = true;

    sweep->mode = MODE_CHAOS;
    sweep->random_spec = g_strdup(options->spec);
    for (const struct subject *subject;
         is_good && (is_good = suite_next(suite, &subject, err)) && subject;) {
        session_describe(subject, &options->session, sweep);
        is_good = search_subject(&search, subject,
                                 suite_share(suite, end_us > start_us ? end_us : 0), err);
    }
    if (!interrupt_signal())
        suite_report(suite, sweep);
    progress_clear();
    if (interrupt_signal())
        sweep_add_gap(sweep, GAP_INTERRUPTED, "the chaos runs were interrupted");
    else if (search.fell_short)
        sweep_add_gap(sweep, GAP_BUDGET, "the time budget ran out before all the runs were made");
    sweep->duration_s = (double)(g_get_monotonic_time() - start_us) / G_USEC_PER_SEC;
    symbols_free(search.symbols);
    return is_good;
}
