#include "sweep/engine.h"

#include "process/interrupt.h"
#include "process/scratch.h"

#include <errno.h>

struct running {
    const struct batch *batch;
    const struct request *request;
    char *folder;
    struct watchdog watchdog;
};

bool engine_must_stop(int64_t deadline_us)
{
    return interrupt_signal() || (deadline_us && g_get_monotonic_time() >= deadline_us);
}

static void running_free(struct running *running)
{
    scratch_remove(running->folder);
    g_free(running->folder);
    g_free(running);
}

static void running_poll(struct process *process)
{
    struct running *running = process->data;

    if (engine_must_stop(running->batch->deadline_us))
        process_kill(process);
    else
        watchdog_poll(&running->watchdog, process);
}

static char **running_environment(const struct running *running)
{
    const struct request *request = running->request;
    char **environment = g_strdupv(running->batch->subject->environment);

    environment = g_environ_setenv(environment, RECORDING_VARIABLE, running->folder, TRUE);
    if (request->spec)
        environment = g_environ_setenv(environment, "FAULT_SPEC", request->spec, TRUE);
    for (char **variable = request->variables; variable && *variable; variable++) {
        g_auto(GStrv) parts = g_strsplit(*variable, "=", 2);

        environment = g_environ_setenv(environment, parts[0], parts[1], TRUE);
    }
    return environment;
}

static bool running_start(struct process_pool *pool, const struct batch *batch,
                          const struct request *request, struct error *err)
{
    const char *scratch = scratch_folder(err);

    if (!scratch)
        return false;

    g_autofree char *folder = g_build_filename(scratch, "run-XXXXXX", NULL);

    if (!g_mkdtemp(folder))
        return error_set(err, "cannot make a folder in %s: %s", scratch, g_strerror(errno));

    struct running *running = g_new(struct running, 1);

    *running = (struct running){batch, request, g_steal_pointer(&folder), {0}};
    running->watchdog.folder = running->folder;
    running->watchdog.patience = batch->patience;

    g_auto(GStrv) environment = running_environment(running);
    struct process_options options = {.command = batch->subject->command,
                                      .environment = environment,
                                      .directory = batch->subject->directory,
                                      .input = batch->subject->input,
                                      .poll = running_poll,
                                      .data = running};

    if (process_start(pool, &options, err))
        return true;
    running_free(running);
    return false;
}

static struct outcome *outcome_of(const struct process *process)
{
    const struct running *running = process->data;
    const struct watchdog *watchdog = &running->watchdog;
    struct outcome *outcome = g_new(struct outcome, 1);

    *outcome = (struct outcome){
        .trace = trace_load(running->folder),
        .engine = ENGINE_RESTART,
        .exit_status = process->exit_status,
        .signal = process->signal,
        .hang = watchdog->hang,
        .was_cut_off = process->killed && !watchdog->hang,
        .duration_s = process->elapsed_s,
        .quiet_s = MAX(watchdog->longest_quiet_s, process->elapsed_s - watchdog->progress_s),
        .out = output_text(&process->out),
        .err = output_text(&process->err),
        .injector = g_strdup(process->err.injector ? process->err.injector->str : ""),
        .excerpt = process_excerpt(process),
    };
    return outcome;
}

bool restart_engine_run(const struct batch *batch, struct error *err)
{
    struct process_pool *pool = process_pool_new();
    bool wants_more = true, has_failed = false;

    for (size_t next = 0;;) {
        while (wants_more && !has_failed && next < batch->count &&
               process_pool_size(pool) < batch->jobs && !engine_must_stop(batch->deadline_us))
            has_failed = !running_start(pool, batch, &batch->requests[next++], err);

        struct process *process = process_pool_wait(pool);

        if (!process)
            break;

        struct running *running = process->data;

        wants_more &= batch->finished(running->request, outcome_of(process), batch->data);
        running_free(running);
        process_free(process);
    }
    process_pool_free(pool);
    return !has_failed;
}

static bool keep_outcome(const struct request *request, struct outcome *outcome, void *place)
{
    (void)request;
    if (outcome->was_cut_off)
        outcome_free(outcome);
    else
        *(struct outcome **)place = outcome;
    return true;
}

bool restart_engine_run_one(struct batch batch, const struct request *request,
                            struct outcome **outcome, struct error *err)
{
    *outcome = NULL;
    batch.requests = request;
    batch.count = batch.jobs = 1;
    batch.finished = keep_outcome;
    batch.data = outcome;
    return restart_engine_run(&batch, err);
}
