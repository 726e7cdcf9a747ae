#include "engine/deadlock.h"
#include "driver.h"

#include <stdlib.h>
#include <sys/syscall.h>

static char *task_file(pid_t pid, const char *thread, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%s/%s", (int)pid, thread, name);
    char *text = nullptr;

    return g_file_get_contents(path, &text, nullptr, nullptr) ? text : g_strdup("");
}

static bool waits_without_limit(pid_t pid, const char *thread)
{
    constexpr int FUTEX_TIMEOUT_FIELD = 4;
    g_autofree char *name = task_file(pid, thread, "comm");
    g_autofree char *status = task_file(pid, thread, "status");
    g_autofree char *line = task_file(pid, thread, "syscall");
    g_auto(GStrv) fields = g_strsplit(line, " ", -1);

    /* The driver's own threads wake on timers, and never help the program on. */
    if (driver_owns_thread(name) || strstr(status, "State:\tZ"))
        return true;
    if (g_strv_length(fields) <= FUTEX_TIMEOUT_FIELD)
        return false;

    long call = strtol(fields[0], nullptr, 10);

    if (call == SYS_futex)
        return g_str_equal(fields[FUTEX_TIMEOUT_FIELD], "0x0");
    return call == SYS_wait4 || call == SYS_waitid || call == SYS_rt_sigsuspend;
}

static bool is_asleep(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task", (int)pid);
    g_autoptr(GDir) threads = g_dir_open(path, 0, nullptr);

    for (const char *thread; threads && (thread = g_dir_read_name(threads));)
        if (!waits_without_limit(pid, thread))
            return false;
    return true;
}

static bool waits_for_ranks(const struct recording *recording)
{
    for (unsigned index = 0; index < recording->threads->len; index++) {
        const struct thread_record *thread = recording->threads->pdata[index];
        const struct site_record *site = recording_site(recording, thread->site);

        if (site && thread->in_call &&
            (thread->last_collective || site_function(site)->library == LIBRARY_NCCL))
            return true;
    }
    return false;
}

bool deadlock_holds(const struct recordings *recordings, const GArray *pids)
{
    bool a_rank_waits = false, a_bystander_is_awake = false;

    for (unsigned index = 0; index < pids->len; index++) {
        pid_t pid = g_array_index(pids, pid_t, index);
        const struct recording *recording = recordings_process(recordings, pid);

        if (recording && waits_for_ranks(recording))
            a_rank_waits = true;
        else if (is_asleep(pid))
            continue;
        else if (recording)
            return false;
        else
            a_bystander_is_awake = true;
    }
    /* A launcher polls its ranks, but cannot get them out of a collective. */
    return a_rank_waits || !a_bystander_is_awake;
}
