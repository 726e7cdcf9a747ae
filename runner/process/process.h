/* Runs many children at once, from one thread. None of them can dump core, stall the caller or
 * leave a process behind, even if gpufault itself is killed.
 *
 *     struct process_pool *pool = process_pool_new();
 *     process_start(pool, &options, err);             as many as should run at once
 *     while ((process = process_pool_wait(pool))) {
 *         ...judge it, start another...
 *         process_free(process);
 *     }
 */
#pragma once

#include "error.h"
#include "process/output.h"
#include "process/tree.h"

constexpr int PROCESS_POLL_MS = 50;

struct process;
struct process_pool;

struct process_options {
    char **command;        /* searched for in the PATH of `environment` */
    char **environment;    /* NULL for our own */
    const char *directory; /* NULL for our own */
    const char *input;     /* a file that each child reads from its start; NULL for /dev/null */
    /* Called every PROCESS_POLL_MS while the child runs. It may call process_kill(). May be NULL.
     */
    void (*poll)(struct process *process);
    /* Called when `watched_fd` can be read, once all that the child has printed is in. May be NULL.
     */
    void (*on_readable)(struct process *process);
    int watched_fd;
    void *data; /* the caller's own */
};

struct process {
    void *data;
    pid_t pid;        /* of the command itself */
    double elapsed_s; /* so far; at the end, until the command itself ended */
    /* Standard output is a terminal, so that a line printed just before abort() is not lost. */
    struct output out, err;

    /* Set once process_pool_wait() has returned it. */
    int exit_status; /* 0 if a signal ended it */
    int signal;      /* 0 if it exited */

    bool killed; /* by process_kill() or an interrupt, before it could end */
};

struct process_pool *process_pool_new(void);

/* Kills and frees whatever still runs. */
void process_pool_free(struct process_pool *pool);

/* How many were started and have not been returned by process_pool_wait(). */
unsigned process_pool_size(const struct process_pool *pool);

/* Returns NULL after filling `err` if the command cannot start. `options` need not outlive it. */
struct process *process_start(struct process_pool *pool, const struct process_options *options,
                              struct error *err);

/* Returns the next child whose whole tree is gone, or NULL if the pool is empty. The caller frees
 * it. After an interrupt, every child is killed and comes back with `killed` set. */
struct process *process_pool_wait(struct process_pool *pool);

/* These three are for a running child and all its descendants, orphans included. */
double process_cpu_s(const struct process *process);
GArray *process_pids(const struct process *process);
void process_kill(struct process *process);

/* The last lines of both streams, short enough for a report. Free it with g_free(). */
char *process_excerpt(const struct process *process);

void process_free(struct process *process);
