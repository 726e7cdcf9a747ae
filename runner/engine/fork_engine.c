#include "engine/fork_engine.h"

#include "engine/fork_parent.h"
#include "model/intern.h"
#include "process/progress.h"
#include "spec.h"

#include <stdio.h>

/* A parent costs about one restart, so it must have a few trials to pay for itself. */
constexpr int TRIALS_FOR_A_PARENT = 4;
/* With this many forks in a row wasted, the rest are not tried. */
constexpr int WASTED_FORK_LIMIT = 64;

struct attempt {
    struct fork_trial trial; /* first, for sorting */
    const struct request *request;
    bool is_taken, is_done;
    const char *need; /* interned */
};

struct forking {
    const struct batch *batch;
    const struct baseline *baseline;
    GArray *attempts; /* in the plan's order */
    bool insists, wants_more;
    unsigned wasted_forks;
};

static int compare_attempts(const void *left, const void *right)
{
    const struct fork_trial *one = left, *other = right;

    if (one->site != other->site)
        return one->site < other->site ? -1 : 1;
    return (one->call > other->call) - (one->call < other->call);
}

/* A request that is not one rule for one site keeps site 0, which no parent reaches. */
static struct attempt attempt_for(const struct request *request, const struct baseline *baseline)
{
    struct attempt attempt = {.request = request, .need = "a parent that reaches its site"};
    struct error unused;
    struct spec spec;

    attempt.trial.limit_ms = (uint32_t)(1000 * (1 + 2 * baseline->clean->duration_s));
    if (g_strlcpy(attempt.trial.spec, request->spec, sizeof attempt.trial.spec) <
            sizeof attempt.trial.spec &&
        spec_parse(&spec, request->spec, &unused)) {
        attempt.trial.site = spec.rule_count == 1 ? spec.rules[0].site : 0;
        attempt.trial.call = spec.rule_count == 1 ? spec.rules[0].trigger.first : 0;
        spec_free(&spec);
    }
    return attempt;
}

static bool reached(unsigned trial, void *data)
{
    struct forking *forking = data;

    if (trial >= forking->attempts->len || !forking->wants_more ||
        (!forking->insists && forking->wasted_forks >= WASTED_FORK_LIMIT))
        return false;

    struct attempt *attempt = &g_array_index(forking->attempts, struct attempt, trial);
    bool was_taken = attempt->is_taken;

    attempt->is_taken = true;
    return !was_taken;
}

/* A real device fails some calls in every run, as in a destructor after the runtime's own. The
 * simulated one that a trial continues on would let them succeed. */
static bool lacks_usual_failures(const struct baseline *baseline, const struct recording *trial)
{
    for (unsigned index = 0; index < trial->sites->len; index++) {
        const struct site_record *site = trial->sites->pdata[index];
        const struct site_total *usual = baseline_total(baseline, trial, site->id);

        if (usual && site->counts.failures < MIN(site->counts.calls, usual->site->counts.failures))
            return true;
    }
    return false;
}

static const char *need_shown_by(const struct forking *forking, const struct recordings *recordings)
{
    if (recordings->processes->len != 1 || recordings->incomplete)
        return "a recording of its own";
    if (lacks_usual_failures(forking->baseline, recordings->processes->pdata[0]))
        return "the real device, for a call that always fails";
    return nullptr;
}

static void ended(unsigned trial, struct outcome *outcome, const char *need, void *data)
{
    struct forking *forking = data;
    struct attempt *attempt = &g_array_index(forking->attempts, struct attempt, trial);

    attempt->need = intern(outcome ? need_shown_by(forking, outcome->recordings) : need);
    attempt->is_done = !attempt->need;
    forking->wasted_forks = attempt->is_done ? 0 : forking->wasted_forks + 1;
    if (attempt->is_done)
        forking->wants_more &=
            forking->batch->finished(attempt->request, outcome, forking->batch->data);
    else
        outcome_free(outcome);
}

static bool run_parents(struct forking *forking, unsigned count, struct error *err)
{
    g_autoptr(GArray) plan = g_array_new(false, false, sizeof(struct fork_trial));
    struct fork_listener listener = {reached, ended, forking};
    struct process_pool *pool = process_pool_new();
    bool have_started = true;

    for (unsigned index = 0; index < forking->attempts->len; index++)
        g_array_append_val(plan, g_array_index(forking->attempts, struct attempt, index).trial);
    for (unsigned index = 0; have_started && index < count; index++)
        have_started = fork_parent_start(pool, forking->batch, plan, &listener, err);
    for (struct process *parent; (parent = process_pool_wait(pool));)
        fork_parent_free(parent);
    process_pool_free(pool);
    return have_started && workspace_reset(forking->batch->subject->workspace, nullptr, err);
}

static void say_need(void *need, void *count, void *)
{
    fprintf(stderr, "gpufault: restarting %u trial(s) that would need %s\n",
            GPOINTER_TO_UINT(count), (const char *)need);
}

static void say_needs(const GArray *attempts)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);

    for (unsigned index = 0; index < attempts->len; index++) {
        char *need = (char *)g_array_index(attempts, struct attempt, index).need;

        if (need)
            g_hash_table_insert(
                counts, need,
                GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(counts, need)) + 1));
    }
    progress_clear();
    g_hash_table_foreach(counts, say_need, nullptr);
}

/* In the order of the batch, which has the most telling trials first. */
static bool restart_the_rest(const struct forking *forking, struct error *err)
{
    struct batch rest = *forking->batch;
    bool *is_done = g_new0(bool, rest.count);
    struct request *requests = g_new(struct request, rest.count);

    for (unsigned index = 0; index < forking->attempts->len; index++) {
        const struct attempt *attempt = &g_array_index(forking->attempts, struct attempt, index);

        is_done[attempt->request - forking->batch->requests] = attempt->is_done;
    }
    rest.requests = requests;
    rest.count = 0;
    for (size_t index = 0; index < forking->batch->count; index++)
        if (!is_done[index])
            requests[rest.count++] = forking->batch->requests[index];

    bool has_run = restart_engine_run(&rest, err);

    g_free(is_done);
    g_free(requests);
    return has_run;
}

bool fork_engine_run(const struct batch *batch, const struct baseline *baseline, bool insists,
                     struct error *err)
{
    g_autoptr(GArray) attempts = g_array_new(false, false, sizeof(struct attempt));
    struct forking forking = {batch, baseline, attempts, .insists = insists, .wants_more = true};
    unsigned parents = MIN(workspace_is_shared(batch->subject->workspace) ? 1 : batch->jobs,
                           MAX(batch->count / TRIALS_FOR_A_PARENT, insists));

    for (size_t index = 0; index < batch->count; index++) {
        struct attempt attempt = attempt_for(&batch->requests[index], baseline);

        if (baseline->clean->recordings->processes->len != 1) {
            attempt.need = "another process or rank";
            parents = 0;
        }
        g_array_append_val(attempts, attempt);
    }
    g_array_sort(attempts, compare_attempts);
    if (!run_parents(&forking, parents, err))
        return false;
    if (insists)
        say_needs(attempts);
    return !forking.wants_more || restart_the_rest(&forking, err);
}
