#include "fork/parent.h"

#include "arch/system_call.h"
#include "base/lock.h"
#include "device/device.h"
#include "files/store.h"
#include "fork/channel.h"
#include "fork/descriptors.h"
#include "fork/exit_handlers.h"
#include "fork/huge_pages.h"
#include "fork/memory.h"
#include "fork/questions.h"
#include "fork/sandbox.h"
#include "fork/takeover.h"
#include "fork/threads.h"
#include "record/file.h"
#include "record/record.h"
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

#include <sys/single_threaded.h>
#include <unistd.h>

/* Gathering huge pages pays only over many forks, and once the program has set itself up. */
constexpr int TRIALS_FOR_HUGE_PAGES = 64;
constexpr int CALLS_BEFORE_HUGE_PAGES = 8;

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

    snprintf(path, sizeof path, "%s/" FORK_PLAN_FILE, plan_folder);

    int file = open(path, O_RDONLY | O_CLOEXEC);

    if (file >= 0 && fstat(file, &status) == 0) {
        plan = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
        plan_count = plan == MAP_FAILED ? 0 : status.st_size / sizeof *plan;
    }
    close(file);
    folder = plan_folder;
    parent = getpid();
    descriptors_start();
    exit_handlers_spare();
}

static void become_trial(const struct fork_trial *trial)
{
    static char store[PATH_MAX];
    char recording_folder[PATH_MAX];
    struct error err;
    struct spec spec;
    bool device_was_real = !device_is_simulated();

    is_trial = true;
    questions_join();
    descriptors_take_output();
    snprintf(store, sizeof store, "%s/" FORK_TRIAL_STORE, folder);
    snprintf(recording_folder, sizeof recording_folder, "%s/" FORK_TRIAL_FOLDER, folder);
    if (!recording_move(recording_folder) || !spec_parse(&spec, trial->spec, &err))
        channel_abandon("a recording and a rule of its own", "");
    lock_take(LOCK_ROUTES);
    rules_replace(0, &spec, RULE_FROM_SPEC);
    lock_release(LOCK_ROUTES);
    spec_free(&spec);
    rules_count_earlier_calls(trial->call - 1);
    memory_isolate();
    if (device_was_real)
        takeover_begin();
    store_begin_trial(store);
    sandbox_enter();
    threads_revive(device_was_real ? takeover_join : nullptr);
}

/* Once for all the trials of a call. Returns NULL, or what they would need and cannot have. */
static const char *prepare(const struct function *failing)
{
    static unsigned calls;
    struct itimerval alarm;
    const char *need;

    if (getitimer(ITIMER_REAL, &alarm) == 0 && timerisset(&alarm.it_value))
        return "the program's alarm";
    need = device_is_simulated() ? nullptr : takeover_prepare(failing);
    if (need)
        return need;
    /* A real driver may have noted where the program's pages are. */
    if (device_is_simulated() && plan_count >= TRIALS_FOR_HUGE_PAGES &&
        ++calls == CALLS_BEFORE_HUGE_PAGES)
        huge_pages_gather();
    sandbox_prepare();
    need = threads_stop();
    if (need)
        return need;
    return descriptors_note() ? nullptr : "too many open files";
}

/* Returns in both processes. fork() would tell the program, by its handlers and by SIGCHLD, and
 * would give the thread a new id in the C library, which the locks that it holds do not know. */
static void run_trial(const struct fork_trial *trial, const char *need)
{
    int wait_status = W_EXITCODE(0, SIGKILL);

    if (!need && !questions_open())
        need = "a socket";

    long child = need ? -1 : syscall(SYS_clone, 0, 0, 0, 0, 0);

    if (child == 0) {
        become_trial(trial);
        return;
    }
    if (child > 0)
        channel_started((pid_t)child);
    if (!need)
        questions_answer();
    if (child < 0 || waitpid((pid_t)child, &wait_status, __WCLONE) != child)
        channel_give_up(need ? need : "a process of its own");
    else
        descriptors_rewind();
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

static void run_trials(size_t index, const struct site *site, uint64_t call)
{
    const char *need = nullptr;
    bool is_prepared = false;

    for (; !is_trial && is_planned(index, site_id(site), call); index++) {
        if (!channel_begin(folder, index))
            continue;
        if (!is_prepared)
            need = prepare(site_function(site));
        is_prepared = true;
        if (!__libc_single_threaded)
            channel_ready();
        run_trial(&plan[index], need);
    }
    if (is_prepared && !is_trial)
        threads_continue();
}

void parent_reach(struct invocation *invocation)
{
    if (is_trial && recording->failures > ENDLESS_FAILURES)
        channel_abandon(NEED_WATCHDOG, "");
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
    run_trials(index, site, call);
    if (is_trial) {
        sigdelset(&earlier, SIGSYS);
        sigdelset(&earlier, SIGSEGV);
    }
    SYSTEM_CALL(SYS_rt_sigprocmask, SIG_SETMASK, (long)&earlier, 0, sizeof(uint64_t));
    atomic_flag_clear(&is_forking);
}
