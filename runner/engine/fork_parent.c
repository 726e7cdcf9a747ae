#include "engine/fork_parent.h"

#include "process/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int NO_TRIAL = -1;

struct parent {
    struct running running; /* first, so that either pointer gives the other */
    const struct fork_listener *listener;
    char *trial_folder;
    int messages, answers;

    int trial;              /* that is running now */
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
    g_free(parent->need);
    g_free(parent);
}

void fork_parent_free(struct process *process)
{
    parent_free(process->data);
    process_free(process);
}

static void answer(const struct parent *parent, bool yes)
{
    /* A parent that is gone needs no answer. */
    (void)!write(parent->answers, &(char){yes}, 1);
}

static void begin_trial(struct parent *parent, const struct process *process, unsigned trial)
{
    bool is_wanted = parent->listener->reached(trial, parent->listener->data);

    if (is_wanted) {
        parent->trial = (int)trial;
        parent->trial_us = g_get_monotonic_time();
        parent->out = output_copy(&process->out);
        parent->err = output_copy(&process->err);
        mkdir(parent->trial_folder, 0700);
    }
    answer(parent, is_wanted);
}

/* These signals may have come from the sandbox, or from the limit on the trial's time. */
static const char *need_shown_by(int wait_status)
{
    int signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;

    if (signal == SIGKILL)
        return "the watchdog";
    if (signal == SIGSYS)
        return "a system call with signals blocked, as for a new thread";
    return signal == SIGSEGV || signal == SIGBUS ? "a crash of its own" : nullptr;
}

static struct outcome *trial_outcome(const struct parent *parent, struct process *process,
                                     int wait_status)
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

    struct outcome *outcome = running_outcome(&trial, parent->trial_folder, nullptr);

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
    g_autofree char *need = parent->need ? parent->need : g_strdup(need_shown_by(wait_status));
    struct outcome *outcome = need ? nullptr : trial_outcome(parent, process, wait_status);
    unsigned trial = parent->trial;

    restore(&process->out, &parent->out);
    restore(&process->err, &parent->err);
    parent->need = nullptr;
    parent->trial = NO_TRIAL;
    parent->paused_us += g_get_monotonic_time() - parent->trial_us;
    parent->running.watchdog.progress_s = process->elapsed_s;
    answer(parent, true);
    scratch_remove(parent->trial_folder);
    parent->listener->ended(trial, outcome, need, parent->listener->data);
}

static void hear(struct process *process)
{
    struct parent *parent = process->data;
    struct fork_message message;

    if (read(parent->messages, &message, sizeof message) != sizeof message)
        return;
    if (message.kind == FORK_REACHED && parent->trial == NO_TRIAL)
        begin_trial(parent, process, message.trial);
    else if (message.kind == FORK_ENDED && parent->trial != NO_TRIAL)
        end_trial(parent, process, message.wait_status);
    else if (!parent->need)
        parent->need = g_strndup(message.reason, sizeof message.reason);
}

/* A trial has a limit of its own, and the parent makes no progress while one runs. */
static void watch(struct process *process)
{
    const struct parent *parent = process->data;

    if (parent->trial == NO_TRIAL || engine_must_stop(parent->running.batch->deadline_us))
        running_poll(process);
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

    parent->trial_folder = g_build_filename(folder, FORK_TRIAL_FOLDER, nullptr);
    return (mkdir(folder, 0700) == 0 &&
            g_file_set_contents_full(path, plan->data, size, G_FILE_SET_CONTENTS_NONE, 0600,
                                     nullptr) &&
            (parent->messages = make_pipe(folder, FORK_MESSAGE_PIPE)) >= 0 &&
            (parent->answers = make_pipe(folder, FORK_ANSWER_PIPE)) >= 0) ||
           error_set(err, "cannot write in %s: %s", folder, g_strerror(errno));
}

bool fork_parent_start(struct process_pool *pool, const struct batch *batch, const GArray *plan,
                       const struct fork_listener *listener, struct error *err)
{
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
