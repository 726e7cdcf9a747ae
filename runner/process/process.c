#include "process/process.h"

#include "process/channels.h"
#include "process/interrupt.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* More reads than it takes to empty a full pipe or terminal. */
constexpr int LAST_READS = 1024;

struct child {
    struct process process; /* first, so that either pointer gives the other */
    void (*poll)(struct process *process);
    void (*on_readable)(struct process *process);
    int watched_fd;
    pid_t reaper; /* 0 once it has been waited for */
    int fds[CHANNEL_COUNT];
    int64_t started_us;
};

struct process_pool {
    GPtrArray *children;
    int64_t next_poll_us;
};

struct process_pool *process_pool_new(void)
{
    struct process_pool *pool = g_new0(struct process_pool, 1);

    /* Whoever started us may have left it ignored, which would reap the reapers unasked. */
    signal(SIGCHLD, SIG_DFL);
    pool->children = g_ptr_array_new();
    return pool;
}

void process_pool_free(struct process_pool *pool)
{
    for (unsigned i = 0; i < pool->children->len; i++) {
        struct child *child = pool->children->pdata[i];

        child->poll = nullptr;
        process_kill(&child->process);
    }
    while (pool->children->len > 0)
        process_free(process_pool_wait(pool));
    g_ptr_array_unref(pool->children);
    g_free(pool);
}

unsigned process_pool_size(const struct process_pool *pool)
{
    return pool->children->len;
}

/* Returns whether there may be more to read at once. */
static bool child_read(struct child *child, enum channel channel)
{
    char bytes[65536];
    ssize_t size = read(child->fds[channel], bytes, sizeof bytes);

    if (size > 0) {
        output_feed(channel == CHANNEL_OUT ? &child->process.out : &child->process.err, bytes,
                    size);
    } else if (size == 0 || (errno != EAGAIN && errno != EINTR)) {
        close(child->fds[channel]);
        child->fds[channel] = -1;
    }
    return size > 0;
}

static void child_drain(struct child *child)
{
    for (int channel = CHANNEL_OUT; channel <= CHANNEL_ERR; channel++)
        for (int i = 0; i < LAST_READS && child_read(child, channel); i++)
            continue;
}

static bool child_hear(const struct child *child, struct reaper_news *news)
{
    return TEMP_FAILURE_RETRY(read(child->fds[CHANNEL_NEWS], news, sizeof *news)) == sizeof *news;
}

/* Waits for the reaper's last word, and fills in the result. */
static void child_finish(struct child *child)
{
    struct process *process = &child->process;
    struct reaper_news news;

    if (!child_hear(child, &news)) {
        /* Someone killed the reaper, so the child's group is all that we can still find. */
        if (process->pid > 0)
            kill(-process->pid, SIGKILL);
        news = (struct reaper_news){.wait_status = W_EXITCODE(0, SIGKILL), .killed = true};
    }
    TEMP_FAILURE_RETRY(waitpid(child->reaper, nullptr, 0));
    child->reaper = 0;
    child_drain(child);
    channels_close_ours(child->fds);
    output_end(&process->out);
    output_end(&process->err);
    process->exit_status = WIFEXITED(news.wait_status) ? WEXITSTATUS(news.wait_status) : 0;
    process->signal = WIFSIGNALED(news.wait_status) ? WTERMSIG(news.wait_status) : 0;

    process->killed = news.killed;

    if (news.ended_us)
        process->elapsed_s = (news.ended_us - child->started_us) / 1e6;
}

static bool child_start(struct child *child, const struct process_options *options,
                        struct error *err)
{
    struct reaper_descriptors theirs;
    struct reaper_news news = {.start_errno = ESRCH};

    if (!channels_open(options->input, child->fds, &theirs, err))
        return false;
    child->started_us = g_get_monotonic_time();
    child->reaper = reaper_start(
        &(struct reaper_command){options->command, options->environment, options->directory},
        &theirs);
    if (child->reaper < 0)
        news.start_errno = errno;
    channels_close_theirs(&theirs);
    if (child->reaper > 0 && child_hear(child, &news) && news.start_errno == 0) {
        child->process.pid = news.pid;
        return true;
    }
    if (child->reaper > 0)
        child_finish(child);
    else
        channels_close_ours(child->fds);
    if (news.bad_directory)
        return error_set(err, "cannot enter %s: %s", options->directory,
                         strerror(news.start_errno));
    return error_set(err, "cannot start %s: %s", options->command[0], strerror(news.start_errno));
}

struct process *process_start(struct process_pool *pool, const struct process_options *options,
                              struct error *err)
{
    struct child *child = g_new0(struct child, 1);

    child->process.data = options->data;
    child->poll = options->poll;
    child->on_readable = options->on_readable;
    child->watched_fd = options->on_readable ? options->watched_fd : -1;
    if (!child_start(child, options, err)) {
        process_free(&child->process);
        return nullptr;
    }
    g_ptr_array_add(pool->children, child);
    return &child->process;
}

static void pool_poll_children(struct process_pool *pool)
{
    for (unsigned i = 0; i < pool->children->len; i++) {
        struct child *child = pool->children->pdata[i];

        child->process.elapsed_s = (g_get_monotonic_time() - child->started_us) / 1e6;
        if (interrupt_signal())
            process_kill(&child->process);
        else if (child->poll)
            child->poll(&child->process);
    }
    pool->next_poll_us = g_get_monotonic_time() + PROCESS_POLL_MS * 1000;
}

/* Waits until the next poll is due at most. Returns a child that has ended, or NULL. */
static struct child *pool_read(struct process_pool *pool)
{
    enum { WATCHED_FD = CHANNEL_COUNT, WATCHED_EACH };
    unsigned count = pool->children->len * WATCHED_EACH;
    struct pollfd *watched = g_new(struct pollfd, count);
    int64_t wait_us = MAX(pool->next_poll_us - g_get_monotonic_time(), 0);
    struct child *ended = nullptr;

    for (unsigned i = 0; i < count; i++) {
        const struct child *child = pool->children->pdata[i / WATCHED_EACH];
        unsigned channel = i % WATCHED_EACH;

        watched[i] =
            (struct pollfd){.fd = channel == WATCHED_FD ? child->watched_fd : child->fds[channel],
                            .events = POLLIN};
    }
    poll(watched, count, (wait_us + 999) / 1000);
    for (unsigned i = 0; i < count; i++) {
        struct child *child = pool->children->pdata[i / WATCHED_EACH];
        unsigned channel = i % WATCHED_EACH;

        if (!watched[i].revents)
            continue;
        if (channel == WATCHED_FD) {
            child_drain(child);
            child->on_readable(&child->process);
        } else if (channel != CHANNEL_NEWS) {
            child_read(child, channel);
        } else if (!ended) {
            ended = child;
        }
    }
    g_free(watched);
    return ended;
}

struct process *process_pool_wait(struct process_pool *pool)
{
    while (pool->children->len > 0) {
        struct child *ended = pool_read(pool);

        if (ended) {
            g_ptr_array_remove(pool->children, ended);
            child_finish(ended);
        }
        if (g_get_monotonic_time() >= pool->next_poll_us)
            pool_poll_children(pool);
        if (ended)
            return &ended->process;
    }
    return nullptr;
}

double process_cpu_s(const struct process *process)
{
    return tree_cpu_s(((const struct child *)process)->reaper);
}

GArray *process_pids(const struct process *process)
{
    return tree_descendants(((const struct child *)process)->reaper);
}

void process_kill(struct process *process)
{
    pid_t reaper = ((struct child *)process)->reaper;

    if (reaper > 0)
        kill(reaper, SIGTERM);
}

char *process_excerpt(const struct process *process)
{
    g_autofree char *out = output_last_lines(&process->out);
    g_autofree char *err = output_last_lines(&process->err);

    return g_strconcat(out, *out && *err ? "\n" : "", err, nullptr);
}

void process_free(struct process *process)
{
    if (!process)
        return;
    output_clear(&process->out);
    output_clear(&process->err);
    g_free(process);
}
