#include "engine/deadlock.h"
#include "fork_channel.h"
#include "process/tree.h"

#include <stdlib.h>
#include <sys/syscall.h>

static char *task_file(pid_t pid, const char *thread, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%s/%s", (int)pid, thread, name);
    char *text = nullptr;

    return g_file_get_contents(path, &text, nullptr, nullptr) ? text : g_strdup("");
}

/* Only a process of the run can be at the other end of a pipe that has no name. */
static bool is_pipe(pid_t pid, const char *descriptor)
{
    g_autofree char *path =
        g_strdup_printf("/proc/%d/fd/%ld", (int)pid, strtol(descriptor, nullptr, 0));
    g_autofree char *target = g_file_read_link(path, nullptr);

    return target && g_str_has_prefix(target, "pipe:");
}

static bool waits_without_limit(const char *folder, pid_t pid, const char *thread)
{
    constexpr int FUTEX_TIMEOUT_FIELD = 4;
    g_autofree char *mark =
        g_strdup_printf(VENDOR_THREAD_FORMAT, folder, (int)strtol(thread, nullptr, 10));
    g_autofree char *status = task_file(pid, thread, "status");
    g_autofree char *line = task_file(pid, thread, "syscall");
    g_auto(GStrv) fields = g_strsplit(line, " ", -1);

    if (strstr(status, "State:\tZ"))
        return true;
    if (g_strv_length(fields) <= FUTEX_TIMEOUT_FIELD)
        return false;

    long call = strtol(fields[0], nullptr, 10);

    /* A GPU library's threads wake on timers, and help the program on only by running its host
     * functions. */
    if (g_file_test(mark, G_FILE_TEST_EXISTS))
        return call != SYS_clock_nanosleep;
    if (call == SYS_futex)
        return g_str_equal(fields[FUTEX_TIMEOUT_FIELD], "0x0");
    /* A launcher may yet write to the standard input. */
    if (call == SYS_read)
        return !g_str_equal(fields[1], "0x0") && is_pipe(pid, fields[1]);
    return call == SYS_wait4 || call == SYS_waitid || call == SYS_rt_sigsuspend ||
           call == SYS_pause;
}

bool deadlock_is_asleep(const char *folder, pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task", (int)pid);
    g_autoptr(GDir) threads = g_dir_open(path, 0, nullptr);

    for (const char *thread; threads && (thread = g_dir_read_name(threads));)
        if (!waits_without_limit(folder, pid, thread))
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

/* Such a process may be a rank that is still starting. */
static bool is_running(pid_t pid)
{
    g_autofree char *thread = g_strdup_printf("%d", (int)pid);
    g_autofree char *status = task_file(pid, thread, "status");

    return strstr(status, "State:\tR") || strstr(status, "State:\tD");
}

/* The processes that a GPU process runs under. They may poll it, but cannot wake it. */
static GHashTable *launchers_of(const struct recordings *recordings)
{
    GHashTable *launchers = g_hash_table_new(nullptr, nullptr);

    for (unsigned index = 0; index < recordings->processes->len; index++) {
        const struct recording *recording = recordings->processes->pdata[index];

        for (pid_t pid = tree_parent(recording->header->pid);
             pid > 1 && g_hash_table_add(launchers, GINT_TO_POINTER(pid));)
            pid = tree_parent(pid);
    }
    return launchers;
}

bool deadlock_holds(const char *folder, const struct recordings *recordings, const GArray *pids)
{
    g_autoptr(GHashTable) launchers = launchers_of(recordings);
    bool a_rank_waits = false, a_bystander_is_awake = false;

    for (unsigned index = 0; index < pids->len; index++) {
        pid_t pid = g_array_index(pids, pid_t, index);
        const struct recording *recording = recordings_process(recordings, pid);

        /* torchrun asks how many devices there are, and is a launcher all the same. */
        if (recording && recording->header->needed_calls == 0 &&
            g_hash_table_contains(launchers, GINT_TO_POINTER(pid)))
            continue;
        if (recording && waits_for_ranks(recording))
            a_rank_waits = true;
        else if (deadlock_is_asleep(folder, pid))
            continue;
        else if (recording ||
                 (!g_hash_table_contains(launchers, GINT_TO_POINTER(pid)) && is_running(pid)))
            return false;
        else if (!g_hash_table_contains(launchers, GINT_TO_POINTER(pid)))
            a_bystander_is_awake = true;
    }
    /* Nor can any other process get a rank out of a collective. */
    return a_rank_waits || !a_bystander_is_awake;
}
