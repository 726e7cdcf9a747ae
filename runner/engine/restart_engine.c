#include "engine/check.h"
#include "engine/running.h"

struct restarted {
    struct running running; /* first, so that either pointer gives the other */
    const struct request *request;
};

struct restarting {
    const struct batch *batch;
    struct process_pool *pool;
    GQueue waiting;  /* struct request */
    GPtrArray *runs; /* struct restarted, of those in the pool */
    unsigned jobs;
    bool wants_more;
};

static void restarted_free(void *data)
{
    struct restarted *restarted = data;

    running_clear(&restarted->running);
    g_free(restarted);
}

static bool start_next(struct restarting *restarting, struct error *err)
{
    struct restarted *restarted = g_new(struct restarted, 1);
    struct process_options options = {.poll = running_poll};

    restarted->request = g_queue_pop_head(&restarting->waiting);
    g_ptr_array_add(restarting->runs, restarted);
    return running_init(&restarted->running, restarting->batch, err) &&
           running_start(&restarted->running, restarting->pool, restarted->request, options, err);
}

/* Each of the runs may have seen another's files, so none of them counts. */
static bool start_over_one_at_a_time(struct restarting *restarting, struct error *err)
{
    process_pool_free(restarting->pool);
    restarting->pool = process_pool_new();
    restarting->jobs = 1;
    for (unsigned index = restarting->runs->len; index-- > 0;) {
        const struct restarted *restarted = restarting->runs->pdata[index];

        g_queue_push_head(&restarting->waiting, (void *)restarted->request);
    }
    g_ptr_array_set_size(restarting->runs, 0);
    return workspace_reset(restarting->batch->subject->workspace, nullptr, err);
}

static bool finish(struct restarting *restarting, const struct process *process, struct error *err)
{
    const struct batch *batch = restarting->batch;
    struct workspace *workspace = batch->subject->workspace;
    struct restarted *restarted = process->data;
    const char *folder = restarted->running.folder;

    if (restarting->jobs > 1 && workspace_is_shared(workspace))
        return start_over_one_at_a_time(restarting, err);
    if (!restarted->request->spec && !running_is_within_limits(&restarted->running, err))
        return false;

    struct outcome *outcome = running_outcome(process, folder, nullptr);
    /* A later test may need what this one writes. */
    bool must_keep = batch->subject->test && !restarted->request->spec && !process->killed;

    if ((must_keep && !workspace_keep_present(workspace, err)) || !check_run(batch, outcome, err) ||
        !workspace_reset(workspace, folder, err)) {
        outcome_free(outcome);
        return false;
    }
    restarting->wants_more &= batch->finished(restarted->request, outcome, batch->data);
    g_ptr_array_remove(restarting->runs, restarted);
    return true;
}

static bool run_all(struct restarting *restarting, struct error *err)
{
    for (;;) {
        while (restarting->wants_more && restarting->waiting.length > 0 &&
               restarting->runs->len < restarting->jobs &&
               !engine_must_stop(restarting->batch->deadline_us))
            if (!start_next(restarting, err))
                return false;

        struct process *process = process_pool_wait(restarting->pool);

        if (!process)
            return true;

        bool has_finished = finish(restarting, process, err);

        process_free(process);
        if (!has_finished)
            return false;
    }
}

bool restart_engine_run(const struct batch *batch, struct error *err)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(restarted_free);
    struct restarting restarting = {batch, process_pool_new(), .runs = runs, .wants_more = true,
                                    .jobs = workspace_is_shared(batch->subject->workspace)
                                                ? 1
                                                : MIN(batch->jobs, batch->count)};

    for (size_t index = 0; index < batch->count; index++)
        g_queue_push_tail(&restarting.waiting, (void *)&batch->requests[index]);

    bool has_run = run_all(&restarting, err);

    process_pool_free(restarting.pool);
    g_queue_clear(&restarting.waiting);
    return has_run;
}

static bool keep_outcome(const struct request *, struct outcome *outcome, void *place)
{
    if (outcome->was_cut_off)
        outcome_free(outcome);
    else
        *(struct outcome **)place = outcome;
    return true;
}

bool restart_engine_run_one(struct batch batch, const struct request *request,
                            struct outcome **outcome, struct error *err)
{
    *outcome = nullptr;
    batch.requests = request;
    batch.count = batch.jobs = 1;
    batch.finished = keep_outcome;
    batch.data = outcome;
    return restart_engine_run(&batch, err);
}
