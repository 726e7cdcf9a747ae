#include "engine/fork_parent.h"

#include "engine/check.h"
#include "engine/deadlock.h"
#include "engine/running.h"
#include "fork_channel.h"
#include "process/scratch.h"
#include "process/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int NO_TRIAL = -1;
/* A parent that does not report a trial's end this long after its limit is stuck itself. */
constexpr int PARENT_GRACE_S = 5;

struct parent {
    struct running running; /* first, so that either pointer gives the other */
    struct fork_listener *listener;
    char *trial_folder, *trial_store;
    int messages, answers;
    pid_t pid; /* 0 until it has reached a trial */

    int trial;       /* that is running now */
    pid_t trial_pid; /* 0 until it has started, and once it has been killed */
    bool seemed_stuck;
    char *need;             /* why it gave up, or NULL */
    struct output out, err; /* what the parent had printed before it */
    int64_t started_us, trial_us, paused_us;
};

static void parent_free(struct parent *parent)
{
    running_clear(&parent->running);
    output_clear(&parent->out);
    output_clear(&parent->err);
    close(parent->messages);
    close(parent->answers);
    g_free(parent->trial_folder);
    g_free(parent->trial_store);
    g_free(parent->need);
    g_free(parent);
}

static int exit_status_of(const struct parent *parent)
{
    struct recordings *recordings = recordings_load(parent->running.folder);
    const struct recording *own = recordings_process(recordings, parent->pid);
    int status = !own                  ? -1
                 : own->header->signal ? 128 + own->header->signal
                 : own->header->exited ? own->header->exit_status
                                       : -1;

    recordings_free(recordings);
    return status;
}

int fork_parent_finish(struct process *process)
{
    struct parent *parent = process->data;
    int status = parent->paused_us > 0 && !process->killed ? exit_status_of(parent) : -1;

    if (parent->trial != NO_TRIAL)
        parent->listener->ended(parent->trial,
                                (struct fork_result){.need = "a parent that outlives it"},
                                parent->listener->data);
    parent_free(parent);
    process_free(process);
    return status;
}

static void answer(const struct parent *parent, bool yes)
{
    /* A parent that is gone needs no answer. */
    (void)!write(parent->answers, &(char){yes}, 1);
}

static void save_output(struct parent *parent, const struct process *process)
{
    output_clear(&parent->out);
    output_clear(&parent->err);
    parent->out = output_copy(&process->out);
    parent->err = output_copy(&process->err);
}

static void begin_trial(struct parent *parent, const struct process *process, unsigned trial)
{
    const struct fork_listener *listener = parent->listener;
    bool is_wanted =
        !listener->must_stop && !listener->has_failed && listener->reached(trial, listener->data);

    if (is_wanted) {
        parent->trial = (int)trial;
        parent->trial_us = g_get_monotonic_time();
        parent->seemed_stuck = false;
        save_output(parent, process);
    }
    answer(parent, is_wanted);
}

/* These signals may have come from the sandbox, or from a wrapper's limit on the parent's time. */
static const char *need_shown_by(int wait_status)
{
    int signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;

    if (signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP)
        return "a signal from outside";
    if (signal == SIGSYS)
        return "a system call in a signal handler that blocks signals";
    return signal == SIGSEGV || signal == SIGBUS ? "a crash of its own" : nullptr;
}

static struct outcome *trial_outcome(const struct parent *parent, struct process *process,
                                     int wait_status, struct store *files)
{
    struct process trial = *process;

    output_end(&trial.out);
    output_end(&trial.err);
    trial.exit_status = WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 0;
    trial.signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
    /* As long as a restarted one would take. */
    trial.elapsed_s =
        (double)(g_get_monotonic_time() - parent->started_us - parent->paused_us) / 1e6;
    process->out = trial.out;
    process->err = trial.err;

    struct outcome *outcome = running_outcome(&trial, parent->trial_folder, files);

    outcome->engine = ENGINE_FORK;
    return outcome;
}

static void restore(struct output *output, struct output *saved)
{
    output_clear(output);
    *output = *saved;
    *saved = (struct output){};
}

static void end_trial(struct parent *parent, struct process *process, int wait_status)
{
    struct fork_listener *listener = parent->listener;
    g_autofree char *need = parent->need ? parent->need : g_strdup(need_shown_by(wait_status));
    struct store *files = store_new(parent->trial_store);
    struct fork_result result = {need ? nullptr
                                      : trial_outcome(parent, process, wait_status, files),
                                 need, .is_wrapped = parent->pid != process->pid};
    unsigned trial = parent->trial;

    if (result.outcome && !result.is_wrapped &&
        !check_run(parent->running.batch, result.outcome, listener->err))
        listener->has_failed = true;
    /* The parent cannot go on with the trial's files; its own store still has the user's. */
    if (!store_put_back(files, STORE_ALL_RUNS, &(struct error){}))
        listener->must_stop = true;
    store_free(files);
    scratch_remove(parent->trial_store);
    restore(&process->out, &parent->out);
    restore(&process->err, &parent->err);
    parent->need = nullptr;
    parent->trial = NO_TRIAL;
    parent->trial_pid = 0;

    int64_t pause_us = g_get_monotonic_time() - parent->trial_us;

    parent->paused_us += pause_us;
    parent->running.watchdog.progress_s = process->elapsed_s;
    if (parent->running.watchdog.timeout_s > 0)
        parent->running.watchdog.timeout_s += (double)pause_us / 1e6;
    answer(parent, true);
    scratch_empty(parent->trial_folder);
    listener->ended(trial, result, listener->data);
}

static void hear(struct process *process)
{
    struct parent *parent = process->data;
    struct fork_message message;

    if (read(parent->messages, &message, sizeof message) != sizeof message)
        return;
    if (parent->trial == NO_TRIAL) {
        parent->pid = message.pid;
        if (message.kind == FORK_REACHED)
            begin_trial(parent, process, message.trial);
    } else if (message.kind == FORK_READY) {
        save_output(parent, process);
        answer(parent, true);
    } else if (message.kind == FORK_STARTED) {
        parent->trial_pid = message.pid;
    } else if (message.kind == FORK_ENDED) {
        end_trial(parent, process, message.wait_status);
    } else if (!parent->need) {
        parent->need = g_strndup(message.reason, sizeof message.reason);
    }
}

/* Only a restart can show where a trial hangs, so one that seems to is ended soon. */
static void watch_trial(struct parent *parent, struct process *process)
{
    double overtime_s =
        (double)(g_get_monotonic_time() - parent->trial_us) / 1e6 - parent->listener->limit_s;
    bool is_alive = parent->trial_pid > 0 && tree_parent(parent->trial_pid) == parent->pid;
    bool seems_stuck = is_alive && deadlock_is_asleep(parent->running.folder, parent->trial_pid);

    if (is_alive && (overtime_s > 0 || (seems_stuck && parent->seemed_stuck))) {
        kill(parent->trial_pid, SIGKILL);
        parent->trial_pid = 0;
        if (!parent->need)
            parent->need = g_strdup(NEED_WATCHDOG);
    } else if (!is_alive && overtime_s > PARENT_GRACE_S && parent->seemed_stuck) {
        process_kill(process);
    }
    parent->seemed_stuck = seems_stuck || !is_alive;
}

/* The parent makes no progress while a trial runs. */
static void watch(struct process *process)
{
    struct parent *parent = process->data;

    if (parent->listener->must_stop || parent->listener->has_failed)
        process_kill(process);
    else if (parent->trial == NO_TRIAL || engine_must_stop(parent->running.batch->deadline_us))
        running_poll(process);
    else
        watch_trial(parent, process);
}

/* Open at both ends, so that neither side ever waits for the other to open it. */
static int make_pipe(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, nullptr);

    return mkfifo(path, 0600) == 0 ? open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1;
}

static bool write_plan(struct parent *parent, const char *folder, const GArray *plan,
                       struct error *err)
{
    g_autofree char *path = g_build_filename(folder, FORK_PLAN_FILE, nullptr);
    size_t size = plan->len * sizeof(struct fork_trial);

    parent->trial_store = g_build_filename(folder, FORK_TRIAL_STORE, nullptr);
    parent->trial_folder = g_build_filename(folder, FORK_TRIAL_FOLDER, nullptr);
    return (mkdir(folder, 0700) == 0 && mkdir(parent->trial_folder, 0700) == 0 &&
            g_file_set_contents_full(path, plan->data, size, G_FILE_SET_CONTENTS_NONE, 0600,
                                     nullptr) &&
            (parent->messages = make_pipe(folder, FORK_MESSAGE_PIPE)) >= 0 &&
            (parent->answers = make_pipe(folder, FORK_ANSWER_PIPE)) >= 0) ||
           error_set(err, "cannot write in %s: %s", folder, g_strerror(errno));
}

bool fork_parent_start(struct process_pool *pool, const struct batch *batch, const GArray *plan,
                       struct fork_listener *listener)
{
    struct error *err = listener->err;
    struct parent *parent = g_new(struct parent, 1);

    *parent = (struct parent){.listener = listener,
                              .messages = -1,
                              .answers = -1,
                              .trial = NO_TRIAL,
                              .started_us = g_get_monotonic_time()};
    if (running_init(&parent->running, batch, err)) {
        g_autofree char *folder = g_build_filename(parent->running.folder, "fork", nullptr);
        g_autofree char *variable = g_strconcat(FORK_VARIABLE "=", folder, nullptr);
        struct request request = {.variables = (char *[]){variable, nullptr}};

        if (write_plan(parent, folder, plan, err) &&
            running_start(&parent->running, pool, &request,
                          (struct process_options){
                              .poll = watch, .on_readable = hear, .watched_fd = parent->messages},
                          err))
            return true;
    }
    parent_free(parent);
    return false;
}
