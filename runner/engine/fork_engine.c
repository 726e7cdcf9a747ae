#include "engine/fork_engine.h"

#include "engine/attempts.h"
#include "engine/fork_parent.h"
#include "engine/wrapper.h"
#include "fork_channel.h"

/* A parent costs about one restart, so it must have a few trials to pay for itself. */
constexpr int TRIALS_FOR_A_PARENT = 4;
/* With this many forks in a row wasted, the rest are not tried. */
constexpr int WASTED_FORK_LIMIT = 64;
constexpr int STUCK_FORK_WEIGHT = 16; /* one that had to be ended has wasted far more */
/* Of outcomes that wait for a wrapper's sample. With more, the parents stop for the samples. */
constexpr int HELD_LIMIT = 512;
constexpr int HELD_BYTES_LIMIT = 128 << 20;

/* The trials that end alike behind a wrapper. */
struct kind {
    GPtrArray *held; /* struct attempt; the first is the sample, and stays */
    struct outcome *restarted;
};

struct forking {
    const struct batch *batch;
    const struct baseline *baseline;
    struct attempt *attempts;
    GHashTable *kinds; /* by wrapper_kind_of() */
    /* The latest that exited 0, and the latest that did not. They have inherited the most waiting,
     * so they are the sample for the caller. */
    struct attempt *latest[2];
    bool insists, wants_more, is_refuted;
    unsigned wasted_forks;

    /* Of the parents that are running. */
    struct fork_listener listener;
    GPtrArray *plan;
    unsigned parents, forks, held;
    size_t held_bytes;
};

static void kind_free(void *data)
{
    struct kind *kind = data;

    outcome_free(kind->restarted);
    g_ptr_array_unref(kind->held);
    g_free(kind);
}

static void hand_over(struct forking *forking, struct attempt *attempt)
{
    const struct batch *batch = forking->batch;

    attempt->state = ATTEMPT_DONE;
    forking->wants_more &=
        batch->finished(attempt->request, g_steal_pointer(&attempt->outcome), batch->data);
}

static void take(struct forking *forking, struct attempt *attempt)
{
    struct attempt **latest = &forking->latest[outcome_failed(attempt->outcome)];

    if (*latest)
        hand_over(forking, *latest);
    *latest = attempt;
}

static void apply_sample(struct forking *forking, const struct kind *kind, struct attempt *attempt)
{
    const struct attempt *first = kind->held->pdata[0];
    struct wrapper_sample sample = {first->outcome, kind->restarted};

    if (kind->restarted && wrapper_apply(forking->batch->subject, sample, attempt->outcome))
        take(forking, attempt);
    else
        attempt_give_up(attempt, "the wrapper that it runs under");
}

static void take_wrapped(struct forking *forking, struct attempt *attempt)
{
    g_autofree char *name = wrapper_kind_of(attempt->outcome, forking->baseline);
    struct kind *kind = g_hash_table_lookup(forking->kinds, name);

    if (kind && kind->restarted) {
        apply_sample(forking, kind, attempt);
        return;
    }
    if (!kind) {
        kind = g_memdup2(&(struct kind){.held = g_ptr_array_new()}, sizeof *kind);
        g_hash_table_insert(forking->kinds, g_steal_pointer(&name), kind);
    }
    g_ptr_array_add(kind->held, attempt);
    forking->held_bytes += outcome_size(attempt->outcome);
    forking->listener.must_stop |=
        ++forking->held >= HELD_LIMIT || forking->held_bytes > HELD_BYTES_LIMIT;
}

static bool reached(unsigned trial, void *data)
{
    struct forking *forking = data;
    struct attempt *attempt = trial < forking->plan->len ? forking->plan->pdata[trial] : nullptr;

    if (!attempt || attempt->state != ATTEMPT_WAITING)
        return false;
    attempt->state = ATTEMPT_TAKEN;
    return true;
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

static bool has_given_up(const struct forking *forking)
{
    return !forking->wants_more ||
           (!forking->insists && forking->wasted_forks >= WASTED_FORK_LIMIT);
}

static void ended(unsigned trial, struct fork_result result, void *data)
{
    struct forking *forking = data;
    struct attempt *attempt = forking->plan->pdata[trial];
    const char *need =
        result.outcome ? need_shown_by(forking, result.outcome->recordings) : result.need;
    bool has_collided =
        forking->parents > 1 && workspace_is_shared(forking->batch->subject->workspace);

    attempt->outcome = result.outcome;
    forking->wasted_forks =
        !need ? 0
              : forking->wasted_forks + (g_str_equal(need, NEED_WATCHDOG) ? STUCK_FORK_WEIGHT : 1);
    forking->forks += !need || has_collided;
    if (has_collided || (!result.outcome && forking->listener.must_stop)) {
        g_clear_pointer(&attempt->outcome, outcome_free);
        attempt->state = ATTEMPT_WAITING;
    } else if (need || !result.outcome) {
        attempt_give_up(attempt, need);
    } else if (result.is_wrapped) {
        take_wrapped(forking, attempt);
    } else {
        take(forking, attempt);
    }
    forking->listener.must_stop |= has_collided || has_given_up(forking);
}

/* A parent that ends unlike the clean run has noticed its trials, as by a deadline of its own. */
static void finish_parent(struct forking *forking, struct process *parent)
{
    const struct recording *clean = forking->baseline->clean->recordings->processes->pdata[0];
    int status = fork_parent_finish(parent);

    forking->is_refuted |= status >= 0 && clean->header->exited && !clean->header->signal &&
                           status != clean->header->exit_status;
}

static bool run_parents(struct forking *forking, struct error *err)
{
    g_autoptr(GArray) plan = g_array_new(false, false, sizeof(struct fork_trial));
    struct process_pool *pool = process_pool_new();
    struct fork_listener *listener = &forking->listener;

    *listener =
        (struct fork_listener){reached, ended, forking,
                               .limit_s = 1 + 2 * forking->baseline->clean->duration_s, .err = err};
    forking->forks = forking->held = forking->held_bytes = 0;
    for (unsigned index = 0; index < forking->plan->len; index++)
        g_array_append_val(plan, ((struct attempt *)forking->plan->pdata[index])->trial);
    for (unsigned index = 0; !listener->has_failed && index < forking->parents; index++)
        listener->has_failed = !fork_parent_start(pool, forking->batch, plan, listener);
    for (struct process *parent; (parent = process_pool_wait(pool));)
        finish_parent(forking, parent);
    process_pool_free(pool);
    return !listener->has_failed &&
           workspace_reset(forking->batch->subject->workspace, nullptr, err);
}

static bool keep_sample(const struct request *request, struct outcome *outcome, void *)
{
    ((struct kind *)request->data)->restarted = outcome;
    return true;
}

/* Restarts the first of each kind that is new, and settles the others. */
static bool take_samples(struct forking *forking, struct error *err)
{
    g_autoptr(GArray) requests = g_array_new(false, false, sizeof(struct request));
    g_autoptr(GList) kinds = g_hash_table_get_values(forking->kinds);
    struct batch samples = *forking->batch;

    for (const GList *each = kinds; each; each = each->next) {
        struct kind *kind = each->data;
        struct request request = *((struct attempt *)kind->held->pdata[0])->request;

        request.data = kind;
        if (!kind->restarted)
            g_array_append_val(requests, request);
    }
    samples.requests = (const struct request *)requests->data;
    samples.count = requests->len;
    samples.finished = keep_sample;

    bool has_run = restart_engine_run(&samples, err);

    for (const GList *each = kinds; each; each = each->next) {
        struct kind *kind = each->data;

        for (unsigned index = 1; index < kind->held->len; index++)
            apply_sample(forking, kind, kind->held->pdata[index]);
        g_ptr_array_set_size(kind->held, 1);
    }
    return has_run;
}

/* A sample's restart is its trial's outcome. */
static gboolean hand_over_sample(void *, void *data, void *forking)
{
    struct kind *kind = data;
    struct attempt *attempt = kind->held->pdata[0];

    attempt_give_up(attempt, "the wrapper that it runs under");
    attempt->outcome = g_steal_pointer(&kind->restarted);
    if (attempt->outcome)
        hand_over(forking, attempt);
    return true;
}

/* Parents may end early: for samples, after a collision over files, or by a wrapper's time limit.
 */
static bool fork_all(struct forking *forking, struct error *err)
{
    const struct batch *batch = forking->batch;

    do {
        g_autoptr(GPtrArray) plan = attempts_waiting(forking->attempts, batch->count);
        unsigned jobs = workspace_is_shared(batch->subject->workspace) ? 1 : batch->jobs;

        forking->plan = plan;
        forking->parents =
            MIN(jobs, MAX(plan->len / TRIALS_FOR_A_PARENT, forking->insists && plan->len > 0));
        if (forking->parents == 0)
            break;
        if (!run_parents(forking, err) || !take_samples(forking, err))
            return false;
        if (g_hash_table_size(forking->kinds) > HELD_LIMIT / 8)
            g_hash_table_foreach_remove(forking->kinds, hand_over_sample, forking);
    } while (forking->forks > 0 && !has_given_up(forking) && !forking->is_refuted &&
             !engine_must_stop(batch->deadline_us));
    return true;
}

/* In the order of the batch, which has the most telling trials first. */
static bool restart_the_rest(const struct forking *forking, struct error *err)
{
    struct batch rest = *forking->batch;
    g_autofree struct request *requests = g_new(struct request, rest.count);

    rest.requests = requests;
    rest.count = 0;
    for (size_t index = 0; index < forking->batch->count; index++)
        if (forking->attempts[index].state != ATTEMPT_DONE)
            requests[rest.count++] = forking->batch->requests[index];
    return restart_engine_run(&rest, err);
}

bool fork_engine_run(const struct batch *batch, const struct baseline *baseline, bool insists,
                     struct error *err)
{
    g_autofree struct attempt *attempts = attempts_new(batch, baseline);
    g_autoptr(GHashTable) kinds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, kind_free);
    struct forking forking = {batch, baseline,           attempts,
                              kinds, .insists = insists, .wants_more = true};
    bool has_forked = fork_all(&forking, err);

    g_hash_table_foreach_remove(kinds, hand_over_sample, &forking);
    for (size_t index = 0; index < G_N_ELEMENTS(forking.latest); index++) {
        struct attempt *attempt = forking.latest[index];

        if (!attempt)
            continue;
        attempt->outcome->needs_restart = true;
        attempt->outcome->refutes_forks = forking.is_refuted;
        hand_over(&forking, attempt);
    }
    for (size_t index = 0; index < batch->count; index++)
        outcome_free(attempts[index].outcome);
    if (has_forked && insists && forking.wants_more)
        attempts_say_needs(attempts, batch->count);
    return has_forked && (!forking.wants_more || restart_the_rest(&forking, err));
}
