#include "process/tree.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Positions in a stat file, counted from the state, which follows the name. See proc(5). */
constexpr int STAT_STATE = 0;
constexpr int STAT_PARENT = 1;
constexpr int STAT_FIRST_TIME = 11;
constexpr int STAT_LAST_TIME = 14;

struct task_stat {
    char state;
    pid_t parent;
    uint64_t ticks; /* its own and those of the children that it has waited for */
};

/* `folder`/`name` is a process or a thread. Returns false if it has gone. */
static bool task_stat_read(const char *folder, const char *name, struct task_stat *stat)
{
    g_autofree char *path = g_build_filename(folder, name, "stat", nullptr);
    g_autofree char *text = nullptr;

    if (!g_file_get_contents(path, &text, nullptr, nullptr) || !strrchr(text, ')'))
        return false;

    g_auto(GStrv) fields = g_strsplit(g_strchug(strrchr(text, ')') + 1), " ", STAT_LAST_TIME + 2);

    if (g_strv_length(fields) <= STAT_LAST_TIME)
        return false;
    *stat = (struct task_stat){fields[STAT_STATE][0], atoi(fields[STAT_PARENT]), 0};
    for (int i = STAT_FIRST_TIME; i <= STAT_LAST_TIME; i++)
        stat->ticks += strtoull(fields[i], nullptr, 10);
    return true;
}

/* For kernels built without the lists of children. */
static void add_children_by_search(pid_t parent, GArray *pids)
{
    g_autoptr(GDir) everything = g_dir_open("/proc", 0, nullptr);
    struct task_stat stat;

    for (const char *name; everything && (name = g_dir_read_name(everything));) {
        pid_t pid = atoi(name);

        if (pid > 0 && task_stat_read("/proc", name, &stat) && stat.parent == parent)
            g_array_append_val(pids, pid);
    }
}

static void add_listed_children(pid_t parent, GArray *pids)
{
    g_autofree char *folder = g_strdup_printf("/proc/%d/task", parent);
    g_autoptr(GDir) threads = g_dir_open(folder, 0, nullptr);

    for (const char *thread; threads && (thread = g_dir_read_name(threads));) {
        g_autofree char *path = g_build_filename(folder, thread, "children", nullptr);
        g_autofree char *list = nullptr;

        if (!g_file_get_contents(path, &list, nullptr, nullptr))
            continue;

        char *rest = list;

        for (pid_t pid; (pid = strtol(rest, &rest, 10)) > 0;)
            g_array_append_val(pids, pid);
    }
}

GArray *tree_descendants(pid_t root)
{
    void (*add_children)(pid_t, GArray *) = access("/proc/thread-self/children", R_OK) == 0
                                                ? add_listed_children
                                                : add_children_by_search;
    GArray *pids = g_array_new(false, false, sizeof(pid_t));

    add_children(root, pids);
    for (unsigned i = 0; i < pids->len; i++)
        add_children(g_array_index(pids, pid_t, i), pids);
    return pids;
}

static void activity_add_threads(struct activity *activity, const char *process)
{
    g_autofree char *folder = g_build_filename(process, "task", nullptr);
    g_autoptr(GDir) threads = g_dir_open(folder, 0, nullptr);
    struct task_stat stat;
    bool alive = false;

    for (const char *thread; threads && (thread = g_dir_read_name(threads));) {
        if (!task_stat_read(folder, thread, &stat) || stat.state == 'Z' || stat.state == 'X')
            continue;
        alive = true;
        if (stat.state == 'R')
            activity->threads_running++;
        else if (stat.state == 'D')
            activity->threads_in_io++;
        else
            activity->threads_blocked++;
    }
    activity->processes += alive;
}

static void activity_add(struct activity *activity, pid_t pid, bool with_threads)
{
    g_autofree char *process = g_strdup_printf("/proc/%d", pid);
    struct task_stat stat;

    if (task_stat_read(process, ".", &stat))
        activity->cpu_s += (double)stat.ticks / sysconf(_SC_CLK_TCK);
    if (with_threads)
        activity_add_threads(activity, process);
}

struct activity tree_activity_below(pid_t root)
{
    g_autoptr(GArray) pids = tree_descendants(root);
    struct activity activity = {};

    activity_add(&activity, root, false);
    for (unsigned i = 0; i < pids->len; i++)
        activity_add(&activity, g_array_index(pids, pid_t, i), true);
    return activity;
}
