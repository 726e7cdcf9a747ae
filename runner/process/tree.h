/* The processes below a given one, as /proc shows them. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <sys/types.h>

struct activity {
    double cpu_s;        /* used so far, by ended processes too */
    int processes;       /* alive */
    int threads_running; /* on a CPU or waiting for one, so busy or spinning */
    int threads_in_io;   /* in an uninterruptible wait, as for a disk or a driver */
    int threads_blocked; /* asleep or stopped */
};

/* The pid_t of every descendant of `root`, parents first. Free it with g_array_unref(). */
GArray *tree_descendants(pid_t root);

/* What the descendants of `root` are doing at this moment. Of `root` only the CPU time counts. */
struct activity tree_activity_below(pid_t root);
