/* The processes below a given one, as /proc shows them. */
#pragma once

#include <glib.h>
#include <sys/types.h>

/* The pid_t of every descendant of `root`, parents first. Free it with g_array_unref(). */
GArray *tree_descendants(pid_t root);

/* The processor time that `root` and its descendants have used so far, ended ones too. */
double tree_cpu_s(pid_t root);

/* 0 if the process has gone. */
pid_t tree_parent(pid_t pid);
