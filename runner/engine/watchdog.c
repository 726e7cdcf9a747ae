#include "engine/watchdog.h"

#include "engine/deadlock.h"

#include <unistd.h>

static const double STUCK_S = 2, QUIET_S = 8, LOOK_INTERVAL_S = 0.25, TIME_FOR_STACKS_S = 0.1;

struct time_limits time_limits_for(const struct outcome *clean, double timeout_s)
{
    struct time_limits limits = {.stuck_s = STUCK_S + 3 * clean->later_quiet_s,
                                 .quiet_s = QUIET_S + 10 * clean->quiet_s,
                                 .progress_limit = 100,
                                 .overtime_s = 10 * clean->duration_s,
                                 .failure_limit = ENDLESS_FAILURES};

    for (unsigned index = 0; index < clean->recordings->processes->len; index++) {
        const struct recording *process = clean->recordings->processes->pdata[index];

        limits.progress_limit += 2 * process->header->progress;
        /* A fallback may try the device again for each piece of its work. */
        limits.failure_limit += 2 * process->header->calls;
    }
    if (timeout_s > 0)
        limits.stuck_s = limits.quiet_s = timeout_s;
    return limits;
}

struct time_limits time_limits_doubled(struct time_limits limits)
{
    limits.stuck_s *= 2;
    limits.quiet_s *= 2;
    limits.overtime_s *= 2;
    return limits;
}

/* A recording could name any process, so only those of the run are signalled. */
static void request_stacks(const struct recordings *recordings, const GArray *pids)
{
    for (unsigned index = 0; index < pids->len; index++) {
        pid_t pid = g_array_index(pids, pid_t, index);
        const struct recording *recording = recordings_process(recordings, pid);

        if (!recording)
            continue;
        for (unsigned thread = 0; thread < recording->threads->len; thread++) {
            const struct thread_record *record = recording->threads->pdata[thread];

            if (record->thread != pid)
                tgkill(pid, record->thread, STACK_REQUEST_SIGNAL);
        }
        tgkill(pid, pid, STACK_REQUEST_SIGNAL);
    }
}

/* Whether one of the latest `calls` asked if work had finished. */
static bool polls_the_device(const struct recordings *recordings, uint64_t calls)
{
    constexpr int LONGEST_LOOP_CALLS = 16;

    for (unsigned index = 0; index < recordings->totals->len; index++) {
        const struct site_total *total = recordings->totals->pdata[index];
        const struct function *function = site_function(total->site);

        if ((function->traits & TRAIT_POLLS ||
             function == &catalog_functions[FN_ncclCommGetAsyncError]) &&
            total->site->counts.last_order + MIN(calls, LONGEST_LOOP_CALLS) >
                total->process->header->calls)
            return true;
    }
    return false;
}

/* A run seems stuck at two looks in a row before it counts, since threads are not seen at once. */
static void look_closely(struct watchdog *watchdog, struct process *process, struct pulse pulse,
                         bool is_overdue)
{
    struct recordings *recordings = recordings_load(watchdog->folder);
    g_autoptr(GArray) pids = process_pids(process);
    double cpu_s = process_cpu_s(process);
    bool makes_calls = pulse.calls != watchdog->at_look.calls;
    bool is_busy = cpu_s - watchdog->cpu_at_look_s > (process->elapsed_s - watchdog->look_s) / 10;
    uint64_t printed = process->out.bytes + process->err.bytes;
    bool is_silent = printed == watchdog->printed_at_look;
    bool is_deadlocked = !makes_calls && deadlock_holds(watchdog->folder, recordings, pids);
    bool fails_on =
        pulse.failures != watchdog->at_look.failures &&
        pulse.failures - watchdog->at_progress.failures >= watchdog->limits.failure_limit;
    bool seems_stuck = pulse.faults > 0 && (is_deadlocked || fails_on);

    /* What it has done since the last look tells nothing if this is the first. */
    if (watchdog->timed_out || (is_overdue && watchdog->look_s > watchdog->progress_s) ||
        (seems_stuck && watchdog->seemed_stuck)) {
        bool fails_slowly = pulse.failures - watchdog->at_progress.failures > 3;

        watchdog->hang = is_deadlocked                 ? HANG_BLOCKED
                         : makes_calls || fails_slowly ? HANG_REPEATS
                         : is_busy                     ? HANG_BUSY
                                                       : HANG_BLOCKED;
        watchdog->is_proven =
            watchdog->timed_out || is_deadlocked || fails_on ||
            (is_silent && polls_the_device(recordings, pulse.calls - watchdog->at_look.calls));
        request_stacks(recordings, pids);
    }
    watchdog->seemed_stuck = seems_stuck;
    watchdog->printed_at_look = printed;
    watchdog->at_look = pulse;
    watchdog->look_s = process->elapsed_s;
    watchdog->cpu_at_look_s = cpu_s;
    recordings_free(recordings);
}

void watchdog_poll(struct watchdog *watchdog, struct process *process)
{
    const struct time_limits *limits = &watchdog->limits;
    double since_look_s = process->elapsed_s - watchdog->look_s;

    if (watchdog->hang) {
        if (since_look_s >= TIME_FOR_STACKS_S)
            process_kill(process);
        return;
    }

    struct pulse pulse = recordings_pulse(watchdog->folder);
    bool is_past_limit = limits->progress_limit && pulse.progress > limits->progress_limit;
    double quiet_s = process->elapsed_s - watchdog->progress_s;

    watchdog->longest_quiet_s = MAX(watchdog->longest_quiet_s, quiet_s);
    /* A run is not stuck before its fault, so a long start, as of Python, is no reason to wait. */
    if (watchdog->at_progress.progress > 0)
        watchdog->longest_later_quiet_s = MAX(watchdog->longest_later_quiet_s, quiet_s);
    if (watchdog->timeout_s > 0 && process->elapsed_s > watchdog->timeout_s) {
        watchdog->timed_out = true;
        look_closely(watchdog, process, pulse, true);
    } else if (pulse.progress != watchdog->at_progress.progress && !is_past_limit) {
        watchdog->at_progress = pulse;
        watchdog->progress_s = process->elapsed_s;
        watchdog->seemed_stuck = false;
    } else if (limits->quiet_s > 0 && quiet_s >= limits->stuck_s - 2 * LOOK_INTERVAL_S &&
               since_look_s >= LOOK_INTERVAL_S) {
        look_closely(watchdog, process, pulse,
                     quiet_s >= limits->quiet_s + (is_past_limit ? limits->overtime_s : 0));
    }
}
