#include "process/reaper.h"
#include "process/tree.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long descendants may outlive the command. */
constexpr int LINGER_US = 1000000;

/* A process that the driver holds in an uninterruptible wait dies only later; we do not wait. */
constexpr int KILL_WAIT_US = 30000000;

constexpr int STEP_NS = 20000000;

/* A limit of 1 byte, unlike 0, also stops dumps that are piped to a collector. */
static void forbid_core_dumps(void)
{
    struct rlimit limit;

    getrlimit(RLIMIT_CORE, &limit);
    limit.rlim_cur = limit.rlim_max = MIN(limit.rlim_max, 1);
    setrlimit(RLIMIT_CORE, &limit);
}

/* Returns 0 or an errno value. */
static int spawn(const struct reaper_command *options, pid_t *pid)
{
    posix_spawnattr_t attributes;
    sigset_t signals;

    if (options->environment)
        environ = options->environment;
    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    /* In a group of its own, the child's kill(0, ...) cannot reach us. */
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETPGROUP);
    return posix_spawnp(pid, options->command[0], nullptr, &attributes, options->command, environ);
}

/* Collects the children that have ended, and returns whether any is left. */
static bool reap(struct reaper_news *news)
{
    int status;
    pid_t pid;

    while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
        if (pid == news->pid) {
            news->wait_status = status;
            news->ended_us = g_get_monotonic_time();
        }
    }
    return pid == 0;
}

/* Sleeps until a child ends, or briefly if `brief`. Returns false if we are told to stop. */
static bool pause_for_children(bool brief)
{
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGTERM);
    return sigtimedwait(&signals, nullptr,
                        brief ? &(struct timespec){.tv_nsec = STEP_NS} : nullptr) != SIGTERM;
}

static void kill_tree(struct reaper_news *news)
{
    int64_t deadline_us = g_get_monotonic_time() + KILL_WAIT_US;

    while (reap(news) && g_get_monotonic_time() < deadline_us) {
        g_autoptr(GArray) pids = tree_descendants(getpid());

        /* A group is killed at one stroke, so even a chain of quick forks cannot outrun that. */
        if (!news->ended_us)
            kill(-news->pid, SIGKILL);
        for (unsigned i = 0; i < pids->len; i++) {
            pid_t pid = g_array_index(pids, pid_t, i);
            pid_t group = getpgid(pid);

            kill(group > 1 && group != getpid() ? -group : pid, SIGKILL);
        }
        pause_for_children(true);
    }
}

static void watch_tree(struct reaper_news *news)
{
    while (reap(news)) {
        bool ended = news->ended_us != 0;

        if (!pause_for_children(ended) ||
            (ended && g_get_monotonic_time() > news->ended_us + LINGER_US)) {

            news->killed = !news->ended_us;
            kill_tree(news);
            return;
        }
    }
}

static void tell(int fd, const struct reaper_news *news)
{
    /* If nobody listens, gpufault has died, and the SIGTERM for that is on its way. */
    ssize_t ignored = write(fd, news, sizeof *news);

    (void)ignored;
}

[[noreturn]] static void reaper_run(const struct reaper_command *options,
                                    const struct reaper_descriptors *fds, pid_t parent)
{
    struct reaper_news news = {};

    setsid();
    signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
    forbid_core_dumps();
    dup2(fds->in, STDIN_FILENO);
    dup2(fds->out, STDOUT_FILENO);
    dup2(fds->err, STDERR_FILENO);
    news.bad_directory = options->directory && chdir(options->directory) != 0;
    news.start_errno = news.bad_directory ? errno : spawn(options, &news.pid);
    tell(fds->news, &news);
    watch_tree(&news);
    tell(fds->news, &news);
    _exit(EXIT_SUCCESS);
}

pid_t reaper_start(const struct reaper_command *options, const struct reaper_descriptors *fds)
{
    pid_t parent = getpid();
    sigset_t all;
    sigset_t before;

    /* The reaper takes signals only when it asks for them, from its first instruction on. */
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);

    pid_t pid = fork();

    if (pid == 0)
        reaper_run(options, fds, parent);
    sigprocmask(SIG_SETMASK, &before, nullptr);
    return pid;
}
