#include "engine/running.h"

#include "file_store.h"
#include "process/interrupt.h"
#include "process/scratch.h"

#include <dirent.h>
#include <errno.h>
#include <time.h>

/* A look at thousands of processes is slow, and must not take the time that they need. */
constexpr int REST_FOR_EACH_LOOK = 20;

bool engine_must_stop(int64_t deadline_us)
{
    return interrupt_signal() || (deadline_us && g_get_monotonic_time() >= deadline_us);
}

bool running_init(struct running *running, const struct batch *batch, struct error *err)
{
    const struct subject *subject = batch->subject;
    const char *scratch = scratch_folder(err);

    *running = (struct running){.batch = batch};
    if (!scratch ||
        !workspace_open(subject->workspace, subject->environment, subject->directory, err))
        return false;

    g_autofree char *folder = g_build_filename(scratch, "run-XXXXXX", nullptr);

    if (!g_mkdtemp(folder))
        return error_set(err, "cannot make a folder in %s: %s", scratch, g_strerror(errno));
    running->watchdog.folder = running->folder = g_steal_pointer(&folder);
    running->watchdog.limits = batch->limits;
    if (subject->criteria)
        running->watchdog.timeout_s = subject->criteria->timeout_s;
    return true;
}

void running_clear(struct running *running)
{
    if (running->folder)
        scratch_remove(running->folder);
    g_free(running->folder);
}

/* Each process that makes a GPU call starts a file. */
static bool has_too_many_processes(const char *folder)
{
    DIR *files = opendir(folder);
    int count = 0;

    for (const struct dirent *each; files && count <= PROCESS_LIMIT && (each = readdir(files));)
        count += g_ascii_isdigit(*each->d_name);
    if (files)
        closedir(files);
    return count > PROCESS_LIMIT;
}

bool running_is_within_limits(const struct running *running, struct error *err)
{
    return !has_too_many_processes(running->folder) ||
           error_set(err,
                     "more than %d of the command's processes make GPU calls, which is the limit; "
                     "sweep a part of it",
                     PROCESS_LIMIT);
}

void running_poll(struct process *process)
{
    struct running *running = process->data;

    clock_t start = clock();

    if (engine_must_stop(running->batch->deadline_us))
        process_kill(process);
    if (process->elapsed_s < running->next_look_s)
        return;
    if (has_too_many_processes(running->folder))
        process_kill(process);
    else
        watchdog_poll(&running->watchdog, process);
    running->next_look_s =
        process->elapsed_s + (double)(clock() - start) / CLOCKS_PER_SEC * REST_FOR_EACH_LOOK;
}

static char **running_environment(const struct running *running, const struct request *request)
{
    char **environment = g_strdupv(running->batch->subject->environment);

    environment = g_environ_setenv(environment, RECORDING_VARIABLE, running->folder, TRUE);
    environment = g_environ_setenv(environment, FILE_STORE_VARIABLE,
                                   running->batch->subject->workspace->setting, TRUE);
    if (request->spec)
        environment = g_environ_setenv(environment, "FAULT_SPEC", request->spec, TRUE);
    for (char **variable = request->variables; variable && *variable; variable++) {
        g_auto(GStrv) parts = g_strsplit(*variable, "=", 2);

        environment = g_environ_setenv(environment, parts[0], parts[1], TRUE);
    }
    return environment;
}

bool running_start(struct running *running, struct process_pool *pool,
                   const struct request *request, struct process_options options, struct error *err)
{
    const struct subject *subject = running->batch->subject;
    g_auto(GStrv) environment = running_environment(running, request);

    options.command = subject->command;
    options.environment = environment;
    options.directory = subject->directory;
    options.data = running;
    /* CTest gives its tests no input. */
    return (subject->test ||
            input_begin_run(&subject->workspace->input, subject->input, &options.input, err)) &&
           process_start(pool, &options, err) != nullptr;
}

struct outcome *running_outcome(const struct process *process, const char *folder,
                                struct store *trial_files)
{
    const struct running *running = process->data;
    const struct watchdog *watchdog = &running->watchdog;
    const struct criteria *criteria = running->batch->subject->criteria;
    struct outcome *outcome = g_new(struct outcome, 1);

    *outcome = (struct outcome){
        .recordings = recordings_load(folder),
        .engine = ENGINE_RESTART,
        .exit_status = process->exit_status,
        .signal = process->signal,
        .timed_out = watchdog->timed_out,
        .hang = watchdog->hang,
        .ran_out_of_time = watchdog->hang && !watchdog->is_proven,
        .was_cut_off = process->killed && !watchdog->hang,
        .duration_s = process->elapsed_s,
        .quiet_s = MAX(watchdog->longest_quiet_s, process->elapsed_s - watchdog->progress_s),
        .later_quiet_s =
            MAX(watchdog->longest_later_quiet_s, process->elapsed_s - watchdog->progress_s),
        .out = output_text(&process->out),
        .err = output_text(&process->err),
        .injector = g_strdup(process->err.injector ? process->err.injector->str : ""),
        .out_marks = output_marks(&process->out),
        .err_marks = output_marks(&process->err),
        .excerpt = process_excerpt(process),
        .files = workspace_read(running->batch->subject->workspace, running->folder, trial_files),
        .check_status = -1,
    };
    if (criteria) {
        g_autofree char *output = g_strconcat(outcome->out, outcome->err, nullptr);

        outcome->test_verdict =
            criteria_apply(criteria, outcome->exit_status, outcome->signal, output);
    }
    return outcome;
}
