#include "process/tree.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Positions in a stat file, counted from the state, which follows the name. See proc(5). */

constexpr int STAT_PARENT = 1;
constexpr int STAT_FIRST_TIME = 11;
constexpr int STAT_LAST_TIME = 14;

struct task_stat {
    pid_t pid, parent;
    uint64_t ticks; /* its own and those of the children that it has waited for */
};

/* Returns false if the process has gone. */
static bool task_stat_read(pid_t pid, struct task_stat *stat)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", pid);
    g_autofree char *text = nullptr;

    if (!g_file_get_contents(path, &text, nullptr, nullptr) || !strrchr(text, ')'))
        return false;

    g_auto(GStrv) fields = g_strsplit(g_strchug(strrchr(text, ')') + 1), " ", STAT_LAST_TIME + 2);

    if (g_strv_length(fields) <= STAT_LAST_TIME)
        return false;
    *stat = (struct task_stat){pid, (pid_t)strtol(fields[STAT_PARENT], nullptr, 10), 0};
    for (int i = STAT_FIRST_TIME; i <= STAT_LAST_TIME; i++)
        stat->ticks += strtoull(fields[i], nullptr, 10);
    return true;
}

GArray *tree_descendants(pid_t root)
{
    g_autoptr(GDir) everything = g_dir_open("/proc", 0, nullptr);
    g_autoptr(GHashTable) children =
        g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)g_array_unref);
    GArray *pids = g_array_new(false, false, sizeof(pid_t)), *siblings;
    struct task_stat stat;

    for (const char *name; everything && (name = g_dir_read_name(everything));) {
        if (!g_ascii_isdigit(*name) || !task_stat_read((pid_t)strtol(name, nullptr, 10), &stat))
            continue;
        siblings = g_hash_table_lookup(children, GINT_TO_POINTER(stat.parent));
        if (!siblings)
            g_hash_table_insert(children, GINT_TO_POINTER(stat.parent),
                                siblings = g_array_new(false, false, sizeof(pid_t)));
        g_array_append_val(siblings, stat.pid);
    }
    g_array_append_val(pids, root);
    for (unsigned known = 0; known < pids->len; known++) {
        siblings =
            g_hash_table_lookup(children, GINT_TO_POINTER(g_array_index(pids, pid_t, known)));
        if (siblings)
            g_array_append_vals(pids, siblings->data, siblings->len);
    }
    return g_array_remove_index(pids, 0);
}

double tree_cpu_s(pid_t root)
{
    g_autoptr(GArray) pids = tree_descendants(root);
    uint64_t ticks = 0;
    struct task_stat stat;

    g_array_append_val(pids, root);
    for (unsigned i = 0; i < pids->len; i++)
        if (task_stat_read(g_array_index(pids, pid_t, i), &stat))
            ticks += stat.ticks;
    return (double)ticks / sysconf(_SC_CLK_TCK);
}

pid_t tree_parent(pid_t pid)
{
    struct task_stat stat;

    return task_stat_read(pid, &stat) ? stat.parent : 0;
}
