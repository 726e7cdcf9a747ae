#include "fork/parent.h"

#include "base/lock.h"
#include "device/device.h"
#include "fork/channel.h"
#include "fork/exit_handlers.h"
#include "fork/huge_pages.h"
#include "fork/memory.h"
#include "fork/questions.h"
#include "fork/sandbox.h"
#include "fork/sleepers.h"
#include "fork/takeover.h"
#include "record/file.h"
#include "rules/rules.h"
#include "stack/site.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Gathering them costs about as much as this many forks. */
constexpr int FORKS_BEFORE_HUGE_PAGES = 8;

static const char *folder;
static const struct fork_trial *plan;
static size_t plan_count;
static pid_t parent;
static bool is_trial;
static _Atomic uint64_t site_calls[SITE_LIMIT];
static atomic_flag is_forking = ATOMIC_FLAG_INIT;

void parent_start(const char *plan_folder)
{
    char path[PATH_MAX];
    struct stat status;

    /* What a shell or a launcher makes of a trial's end is part of the outcome. */
    if (getpgrp() != getpid() || getppid() != getsid(0))
        return;
    snprintf(path, sizeof path, "%s/" FORK_PLAN_FILE, plan_folder);

    int file = open(path, O_RDONLY | O_CLOEXEC);

    if (file >= 0 && fstat(file, &status) == 0 &&
        (plan = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file, 0)) != MAP_FAILED)
        plan_count = status.st_size / sizeof *plan;
    close(file);
    folder = plan_folder;
    parent = getpid();
    exit_handlers_spare();
}

static void limit_time(unsigned limit_ms)
{
    struct sigevent end = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    struct itimerspec limit = {.it_value = {limit_ms / 1000, limit_ms % 1000 * 1000000L}};
    timer_t timer;

    if (timer_create(CLOCK_MONOTONIC, &end, &timer) != 0 ||
        timer_settime(timer, 0, &limit, nullptr) != 0)
        channel_abandon("a timer", "");
}

static void become_trial(const struct fork_trial *trial)
{
    char recording_folder[PATH_MAX];
    struct error err;
    struct spec spec;

    is_trial = true;
    questions_join();
    limit_time(trial->limit_ms);
    snprintf(recording_folder, sizeof recording_folder, "%s/" FORK_TRIAL_FOLDER, folder);
    if (!recording_move(recording_folder) || !spec_parse(&spec, trial->spec, &err))
        channel_abandon("a recording and a rule of its own", "");
    lock_take(LOCK_ROUTES);
    rules_replace(0, &spec, RULE_FROM_SPEC);
    lock_release(LOCK_ROUTES);
    spec_free(&spec);
    rules_count_earlier_calls(trial->call - 1);
    memory_isolate();
    if (!device_is_simulated())
        takeover_begin();
    sandbox_enter();
}

/* Returns NULL, or what a trial would need and cannot have. */
static const char *prepare(void)
{
    static unsigned forks;
    struct itimerval alarm;
    const char *need;

    if (!sleepers_list())
        return "another thread, which is not asleep";
    if (getitimer(ITIMER_REAL, &alarm) == 0 && timerisset(&alarm.it_value))
        return "the program's alarm";
    if (!device_is_simulated() && (need = takeover_prepare()))
        return need;
    /* A real driver may have noted where the program's pages are. */
    if (device_is_simulated() && ++forks == FORKS_BEFORE_HUGE_PAGES)
        huge_pages_gather();
    sandbox_prepare();
    return questions_open() ? nullptr : "a socket";
}

/* Returns in both processes. fork() would tell the program, by its handlers and by SIGCHLD, and
 * would give the thread a new id in the C library, which the locks that it holds do not know. */
static void run_trial(const struct fork_trial *trial)
{
    const char *need = prepare();
    int wait_status = W_EXITCODE(0, SIGKILL);
    long child = need ? -1 : syscall(SYS_clone, 0, 0, 0, 0, 0);

    if (child == 0) {
        become_trial(trial);
        return;
    }
    if (!need)
        questions_answer();
    if (child < 0 || waitpid((pid_t)child, &wait_status, __WCLONE) != child)
        channel_give_up(need ? need : "a process of its own");
    channel_end(wait_status);
}

/* The first trial in the plan that is not before this call of this site. */
static size_t find_trial(uint64_t site, uint64_t call)
{
    size_t low = 0, high = plan_count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (plan[middle].site < site || (plan[middle].site == site && plan[middle].call < call))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_planned(size_t index, uint64_t site, uint64_t call)
{
    return index < plan_count && plan[index].site == site && plan[index].call == call;
}

void parent_reach(struct invocation *invocation)
{
    if (is_trial && recording->failures > ENDLESS_FAILURES)
        channel_abandon("the watchdog", "");
    if (plan_count == 0 || is_trial)
        return;

    const struct site *site = site_of(invocation);
    uint64_t call = ++site_calls[site_index(site)];
    size_t index = find_trial(site_id(site), call);
    sigset_t all, earlier;

    if (!is_planned(index, site_id(site), call) || getpid() != parent ||
        atomic_flag_test_and_set(&is_forking))
        return;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &earlier);
    for (; !is_trial && is_planned(index, site_id(site), call); index++)
        if (channel_begin(folder, index))
            run_trial(&plan[index]);
    if (is_trial) {
        sigdelset(&earlier, SIGSYS);
        sigdelset(&earlier, SIGSEGV);
    }
    pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
    atomic_flag_clear(&is_forking);
}
