#include "chaos/search.h"

#include "chaos/mix.h"
#include "chaos/triage.h"
#include "process/interrupt.h"
#include "process/progress.h"

/* Failures are shrunk between waves of this many runs for each job. */
constexpr int WAVE_RUNS = 16;

struct search {
    const struct search_options *options;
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
    unsigned count = search->options->sweep.plan.shard_count;

    return count ? index / g_strv_length(search->specs) % count + 1 : 0;
}

static GPtrArray *next_wave(const struct search *search, unsigned *next, unsigned end,
                            unsigned size)
{
    GPtrArray *wave = runs_new();

    for (; *next < end && wave->len < size; ++*next) {
        uint64_t seed = search->options->first_seed + *next;

        if (shard_of(search, *next) == search->options->sweep.plan.shard)
            runs_add(wave, g_strdup(search->specs[seed % g_strv_length(search->specs)]),
                     g_strdup_printf("%" PRIu64, seed));
    }
    return wave;
}

static bool run_waves(struct search *search, const struct chaos *chaos, struct triage *triage,
                      struct error *err)
{
    unsigned end = search->options->runs ? search->options->runs : CHAOS_RUN_LIMIT;

    search->planned = search->ended = search->failing = 0;
    for (unsigned index = 0; index < search->options->runs; index++)
        search->planned += shard_of(search, index) == search->options->sweep.plan.shard;
    for (unsigned next = 0; next < end && !engine_must_stop(chaos->harness.batch.deadline_us);) {
        g_autoptr(GPtrArray) wave =
            next_wave(search, &next, end, WAVE_RUNS * chaos->harness.batch.jobs);

        if (!runs_make(chaos, wave, run_ended, search, err))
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

static bool search_subject(const struct harness *harness, void *data, struct error *err)
{
    struct search *search = data;
    const char *spec = search->options->spec, *test = harness->batch.subject->test;
    const struct recordings *clean = harness->baseline->clean->recordings;
    g_auto(GStrv) specs = spec ? g_strdupv((char *[]){(char *)spec, nullptr}) : mix_for(clean);
    g_autoptr(GHashTable) stacks =
        g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)g_ptr_array_unref);
    struct chaos chaos = {*harness, stacks}, overtime = chaos;
    int64_t deadline_us = harness->batch.deadline_us;
    struct triage triage;

    /* The plan is not run, but making it lists the sites and gives the shards their digest. */
    struct plan plan = harness_plan(harness);

    g_ptr_array_unref(plan.trials);
    if (!specs[0] || clean->totals->len == 0)
        return test || error_set(err, "the command makes none of the calls that chaos fails by "
                                      "default; name some with --spec");
    search->specs = specs;
    /* A failure that is found at the last moment is still worth shrinking. */
    if (deadline_us)
        overtime.harness.batch.deadline_us += (deadline_us - g_get_monotonic_time()) / 2;
    triage_init(&triage, &overtime, harness->sweep);

    bool is_good = run_waves(search, &chaos, &triage, err);

    triage_clear(&triage);
    return is_good;
}

bool search_run(struct suite *suite, const struct search_options *options, struct sweep *sweep,
                struct error *err)
{
    struct search search = {.options = options};

    sweep->mode = MODE_CHAOS;
    sweep->random_spec = g_strdup(options->spec);
    if (!harness_each(suite, &options->sweep, sweep, search_subject, &search, err))
        return false;
    if (search.fell_short || interrupt_signal())
        sweep_add_cut(sweep, "before all the runs were made");
    return true;
}
