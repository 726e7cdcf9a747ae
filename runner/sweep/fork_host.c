#include "sweep/fork_host.h"

#include "process/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int NO_TRIAL = -1;

struct host {
    struct running running; /* first, so that either pointer gives the other */
    const struct fork_listener *listener;
    char *trial_folder;
    int messages, answers;

    int trial;              /* that is running now */
    char *need;             /* why it gave up, or NULL */
    struct output out, err; /* what the host had printed before it */
    int64_t started_us, trial_us, paused_us;
};

static void host_free(struct host *host)
{
    running_clear(&host->running);
    output_clear(&host->out);
    output_clear(&host->err);
    close(host->messages);
    close(host->answers);
    g_free(host->trial_folder);
    g_free(host->need);
    g_free(host);
}

void fork_host_free(struct process *process)
{
    host_free(process->data);
    process_free(process);
}

static void answer(const struct host *host, bool yes)
{
    /* A host that is gone needs no answer. */
    (void)!write(host->answers, &(char){yes}, 1);
}

static void begin_trial(struct host *host, const struct process *process, unsigned trial)
{
    bool is_wanted = host->listener->reached(trial, host->listener->data);

    if (is_wanted) {
        host->trial = (int)trial;
        host->trial_us = g_get_monotonic_time();
        host->out = output_copy(&process->out);
        host->err = output_copy(&process->err);
        mkdir(host->trial_folder, 0700);
    }
    answer(host, is_wanted);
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

static struct outcome *trial_outcome(const struct host *host, struct process *process,
                                     int wait_status)
{
    struct process trial = *process;

    output_end(&trial.out);
    output_end(&trial.err);
    trial.exit_status = WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 0;
    trial.signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
    /* As long as a restarted one would take. */
    trial.elapsed_s = (double)(g_get_monotonic_time() - host->started_us - host->paused_us) / 1e6;
    process->out = trial.out;
    process->err = trial.err;

    struct outcome *outcome = running_outcome(&trial, host->trial_folder);

    outcome->engine = ENGINE_FORK;
    return outcome;
}

static void restore(struct output *output, struct output *saved)
{
    output_clear(output);
    *output = *saved;
    *saved = (struct output){};
}

static void end_trial(struct host *host, struct process *process, int wait_status)
{
    g_autofree char *need = host->need ? host->need : g_strdup(need_shown_by(wait_status));
    struct outcome *outcome = need ? nullptr : trial_outcome(host, process, wait_status);
    unsigned trial = host->trial;

    restore(&process->out, &host->out);
    restore(&process->err, &host->err);
    host->need = nullptr;
    host->trial = NO_TRIAL;
    host->paused_us += g_get_monotonic_time() - host->trial_us;
    host->running.watchdog.progress_s = process->elapsed_s;
    answer(host, true);
    scratch_remove(host->trial_folder);
    host->listener->ended(trial, outcome, need, host->listener->data);
}

static void hear(struct process *process)
{
    struct host *host = process->data;
    struct fork_message message;

    if (read(host->messages, &message, sizeof message) != sizeof message)
        return;
    if (message.kind == FORK_REACHED && host->trial == NO_TRIAL)
        begin_trial(host, process, message.trial);
    else if (message.kind == FORK_ENDED && host->trial != NO_TRIAL)
        end_trial(host, process, message.wait_status);
    else if (!host->need)
        host->need = g_strndup(message.reason, sizeof message.reason);
}

/* A trial has a limit of its own, and the host makes no progress while one runs. */
static void watch(struct process *process)
{
    const struct host *host = process->data;

    if (host->trial == NO_TRIAL || engine_must_stop(host->running.batch->deadline_us))
        running_poll(process);
}

/* Open at both ends, so that neither side ever waits for the other to open it. */
static int make_pipe(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, nullptr);

    return mkfifo(path, 0600) == 0 ? open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1;
}

static bool furnish(struct host *host, const char *folder, const GArray *plan, struct error *err)
{
    g_autofree char *path = g_build_filename(folder, FORK_PLAN_FILE, nullptr);
    size_t size = plan->len * sizeof(struct fork_trial);

    host->trial_folder = g_build_filename(folder, FORK_TRIAL_FOLDER, nullptr);
    return (mkdir(folder, 0700) == 0 &&
            g_file_set_contents_full(path, plan->data, size, G_FILE_SET_CONTENTS_NONE, 0600,
                                     nullptr) &&
            (host->messages = make_pipe(folder, FORK_MESSAGE_PIPE)) >= 0 &&
            (host->answers = make_pipe(folder, FORK_ANSWER_PIPE)) >= 0) ||
           error_set(err, "cannot write in %s: %s", folder, g_strerror(errno));
}

bool fork_host_start(struct process_pool *pool, const struct batch *batch, const GArray *plan,
                     const struct fork_listener *listener, struct error *err)
{
    struct host *host = g_new(struct host, 1);

    *host = (struct host){.listener = listener,
                          .messages = -1,
                          .answers = -1,
                          .trial = NO_TRIAL,
                          .started_us = g_get_monotonic_time()};
    if (running_init(&host->running, batch, err)) {
        g_autofree char *folder = g_build_filename(host->running.folder, "fork", nullptr);
        g_autofree char *variable = g_strconcat(FORK_VARIABLE "=", folder, nullptr);
        struct request request = {.variables = (char *[]){variable, nullptr}};

        if (furnish(host, folder, plan, err) &&
            running_start(
                &host->running, pool, &request,
                (struct process_options){.poll = watch, .knocked = hear, .door = host->messages},
                err))
            return true;
    }
    host_free(host);
    return false;
}
