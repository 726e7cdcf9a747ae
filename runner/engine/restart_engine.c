#include "engine/running.h"

struct restarted {
    struct running running; /* first, so that either pointer gives the other */
    const struct request *request;
};

static void finish(struct restarted *restarted)
{
    running_clear(&restarted->running);
    g_free(restarted);
}

static bool start(struct process_pool *pool, const struct batch *batch,
                  const struct request *request, struct error *err)
{
    struct restarted *restarted = g_new(struct restarted, 1);
    struct process_options options = {.poll = running_poll};

    restarted->request = request;
    if (running_init(&restarted->running, batch, err) &&
        running_start(&restarted->running, pool, request, options, err))
        return true;
    finish(restarted);
    return false;
}

bool restart_engine_run(const struct batch *batch, struct error *err)
{
    struct process_pool *pool = process_pool_new();
    bool wants_more = true, has_failed = false;

    for (size_t next = 0;;) {
        while (wants_more && !has_failed && next < batch->count &&
               process_pool_size(pool) < batch->jobs && !engine_must_stop(batch->deadline_us))
            has_failed = !start(pool, batch, &batch->requests[next++], err);

        struct process *process = process_pool_wait(pool);

        if (!process)
            break;

        struct restarted *restarted = process->data;
        struct outcome *outcome = running_outcome(process, restarted->running.folder);

        wants_more &= batch->finished(restarted->request, outcome, batch->data);
        finish(restarted);
        process_free(process);
    }
    process_pool_free(pool);
    return !has_failed;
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
