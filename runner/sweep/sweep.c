#include "sweep/sweep.h"

#include "engine/fork_engine.h"
#include "engine/kept_runs.h"
#include "process/interrupt.h"
#include "process/progress.h"
#include "sweep/confirm.h"

/* Findings wait no longer than this for their second run, so that an interrupt loses few. */
constexpr int ROUND_US = 20 * G_USEC_PER_SEC;

/* The trials of one command. */
struct progress {
    const struct harness *harness;
    GHashTable *confirmed; /* causes that have been seen twice */
    struct plan plan;
    GArray *unchecked; /* the places in the plan of forked trials that a restart must agree with */
    bool forks;
    GPtrArray *trials; /* for each of `plan`, its trial or NULL */
    size_t finished, failing;
    int64_t round_start_us;
    double confirming_s; /* how long the second runs will take, at most */
};

static bool must_confirm_now(const struct progress *progress)
{
    int64_t now_us = g_get_monotonic_time(), deadline_us = progress->harness->batch.deadline_us;
    /* Doubled, for the trials that are still running and what they may find. */
    int64_t confirming_us = (int64_t)(2 * progress->confirming_s * G_USEC_PER_SEC);

    return confirming_us > 0 && (now_us - progress->round_start_us > ROUND_US ||
                                 (deadline_us && now_us + confirming_us > deadline_us));
}

static const struct planned_trial *planned_at(const struct progress *progress, size_t index)
{
    return progress->plan.trials->pdata[index];
}

static bool take_outcome(const struct request *request, struct outcome *outcome, void *data)
{
    struct progress *progress = data;
    const struct harness *harness = progress->harness;
    size_t index = GPOINTER_TO_SIZE(request->data);

    if (!outcome->was_cut_off) {
        struct trial *trial = judge(harness->baseline, outcome,
                                    planned_at(progress, index)->target.site, harness->symbols);

        progress->trials->pdata[index] = trial;
        progress->failing += policy_fails(harness->options->policy, trial);
        if (confirm_is_wanted(harness, trial))
            progress->confirming_s += trial->duration_s * (outcome->hang ? 2 : 1);
        progress->forks &= !outcome->refutes_forks;
        if (outcome->needs_restart)
            g_array_append_val(progress->unchecked, index);
        plan_follow(&progress->plan, planned_at(progress, index), outcome, trial);
        progress_show("trials", ++progress->finished, progress->plan.trials->len,
                      progress->failing);
    }
    outcome_free(outcome);
    return !must_confirm_now(progress);
}

static bool fork_trials(const struct batch *batch, const void *data, struct error *err)
{
    const struct harness *harness = data;

    return fork_engine_run(batch, harness->baseline, harness->options->engine == ENGINE_CHOICE_FORK,
                           err);
}

/* Runs the planned trials that have not run yet. */
static bool run_trials(struct progress *progress, struct error *err)
{
    g_autoptr(GArray) requests = g_array_new(FALSE, FALSE, sizeof(struct request));
    struct batch batch = progress->harness->batch;

    for (size_t index = 0; index < progress->plan.trials->len; index++) {
        struct request request = {.spec = planned_at(progress, index)->spec,
                                  .data = GSIZE_TO_POINTER(index)};

        if (!progress->trials->pdata[index])
            g_array_append_val(requests, request);
    }
    batch.requests = (const struct request *)requests->data;
    batch.count = requests->len;
    batch.finished = take_outcome;
    batch.data = progress;
    progress->confirming_s = 0;
    progress->round_start_us = g_get_monotonic_time();
    progress_show("trials", progress->finished, progress->plan.trials->len, progress->failing);

    return progress->forks ? kept_runs_through(&batch, fork_trials, progress->harness, err)
                           : kept_runs_restart(&batch, err);
}

/* Where a restart disagrees with a fork, no forked trial that is still open can be trusted. */
static bool check_forks(struct progress *progress, struct error *err)
{
    bool is_good = true;

    for (unsigned number = 0; number < progress->unchecked->len && progress->forks && is_good;
         number++) {
        size_t index = g_array_index(progress->unchecked, size_t, number);

        is_good = confirm_fork(progress->harness, planned_at(progress, index),
                               progress->trials->pdata[index], &progress->forks, err);
    }
    g_array_set_size(progress->unchecked, 0);
    for (size_t index = 0; index < progress->trials->len && !progress->forks; index++) {
        struct trial *trial = progress->trials->pdata[index];

        if (trial && !trial->spec && trial->engine == ENGINE_FORK) {
            progress->failing -= policy_fails(progress->harness->options->policy, trial);
            progress->finished--;
            g_clear_pointer(&progress->trials->pdata[index], trial_free);
        }
    }
    return is_good;
}

/* What was planned names the trial, whether or not its fault fired. */
static void hand_over(struct progress *progress, struct trial *trial,
                      const struct planned_trial *planned)
{
    const struct function *function = planned->target.function;

    if (!trial->function) {
        trial->function = g_strdup(function_name(function));
        trial->error = g_strdup(catalog_status_name(function->library, planned->error));
        trial->site = g_strdup_printf(SITE_ID_FORMAT, planned->target.site);
        trial->stack = g_ptr_array_ref(planned->target.stack);
    }
    trial->spec = g_strdup(planned->spec);
    trial->test = g_strdup(progress->harness->batch.subject->test);
    trial->kind = g_strdup(planned->kind);
    trial->rank = planned->target.rank;
    g_ptr_array_add(progress->harness->sweep->trials, trial);
}

/* Confirms, and hands over, the trials that have run and are not yet in the sweep. */
static bool settle_trials(struct progress *progress, struct error *err)
{
    bool is_good = true;

    for (size_t index = 0; index < progress->trials->len; index++) {
        struct trial **trial = (struct trial **)&progress->trials->pdata[index];
        if (!*trial || (*trial)->spec)
            continue;
        if (confirm_is_wanted(progress->harness, *trial))
            progress_show("confirming", index, progress->trials->len, progress->failing);
        is_good = is_good && confirm_trial(progress->harness, progress->confirmed,
                                           planned_at(progress, index), trial, err);
        hand_over(progress, *trial, planned_at(progress, index));
    }
    return is_good;
}

/* The plan grows as trials recover, and a round ends early to leave time for its second runs. */
static bool run_rounds(struct progress *progress, struct error *err)
{
    while (progress->finished < progress->plan.trials->len &&
           !engine_must_stop(progress->harness->batch.deadline_us)) {
        g_ptr_array_set_size(progress->trials, (int)progress->plan.trials->len);

        bool has_run = run_trials(progress, err) && check_forks(progress, err);

        if (!settle_trials(progress, err) || !has_run)
            return false;
    }

    return true;
}

static bool sweep_subject(const struct harness *harness, void *not_run, struct error *err)
{
    g_autoptr(GPtrArray) trials = g_ptr_array_new();
    g_autoptr(GHashTable) confirmed =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autoptr(GArray) unchecked = g_array_new(false, false, sizeof(size_t));
    struct progress progress = {harness,
                                confirmed,
                                harness_plan(harness),
                                unchecked,
                                .forks = harness->options->engine != ENGINE_CHOICE_RESTART,
                                .trials = trials};
    g_autoptr(GPtrArray) plan = progress.plan.trials;
    bool is_good = run_rounds(&progress, err);

    *(size_t *)not_run += plan->len - progress.finished;
    return is_good;
}

bool sweep_run(struct suite *suite, const struct sweep_options *options, struct sweep *sweep,
               struct error *err)
{
    size_t not_run = 0;

    if (!harness_each(suite, options, sweep, sweep_subject, &not_run, err))
        return false;
    if (not_run > 0 || (interrupt_signal() && !sweep_has_gap(sweep, GAP_INTERRUPTED))) {
        g_autofree char *what = g_strdup_printf("with %zu of %zu trials not run", not_run,
                                                not_run + sweep->trials->len);

        sweep_add_cut(sweep, what);
    }
    return sweep->plan || sweep->gaps->len > 0 ||
           (options->plan.changes && sweep->sites->len > 0) ||
           error_set(err, sweep->sites->len > 0 || options->plan.rank != NO_RANK
                              ? "none of the sites can be tried; check --only, --skip, --module, "
                                "--skip-module and --rank"
                              : "no GPU call that can fail was seen, so there is nothing to sweep");
}
