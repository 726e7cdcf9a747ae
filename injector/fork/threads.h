/* The parent's other threads. A fork copies only the thread that makes it, so they are stopped in
 * a signal handler first, and each trial starts threads of its own that return from there. */
#pragma once

#include <sys/types.h>

/* In the parent, with signals blocked. A real GPU's libraries keep their threads running, as a
 * trial does without them. Returns NULL, or what a trial would need and cannot have.
 * threads_continue() must follow in either case. */
const char *threads_stop(void);
void threads_continue(void);

/* In the trial, inside the sandbox. Each new thread first calls `prepare`, unless that is NULL. */
void threads_revive(void (*prepare)(void));

/* In the trial: the id that the calling thread had in the parent, or its own if it is new. */
pid_t threads_own_id(void);
