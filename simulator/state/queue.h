/* The order of work on streams.
 *
 * Work runs as it is submitted, unless it must wait: for a host callback, for other NCCL ranks, or
 * for earlier work that does. Only then does its stream have a backlog. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct context;
struct stream;

/* The first member of a struct that owns nothing until it first runs, so that it can be copied. */
struct work {
    /* False while it must wait; it is then run again. NULL for work with no effect. */
    bool (*run)(struct work *work);
    size_t size;   /* of the whole struct */
    int node_type; /* as a node of a graph */
};

/* A point in a stream: all that was submitted to it so far. All zeros is a point long past. */
struct ticket {
    uint64_t stream;
    uint64_t serial;
    uint64_t launch_serial; /* of the last kernel before it, */
    uint64_t launch_ns;     /* and when that was launched */
};

/* Runs `work`, or keeps a copy to run later. */
void queue_submit(struct stream *stream, struct work *work);

/* Notes that the work last submitted would take time on hardware. */
void queue_note_launch(struct stream *stream);

struct ticket queue_ticket(struct stream *stream);

/* Makes later work on `stream` wait for `ticket`. */
void queue_follow(struct stream *stream, struct ticket ticket);

bool queue_has_passed(struct ticket ticket);

/* The same as a program sees it: a kernel just launched is still running when first asked. */
bool queue_poll(struct ticket ticket);

/* These leave the monitor while they wait. */
void queue_await(struct ticket ticket);
void queue_await_context(const struct context *context);

/* Runs the work that can now run, and wakes the waiters. */
void queue_advance(void);

/* Says, from within work that goes on waiting, that other work may now be able to run. */
void queue_nudge(void);

/* Says, from within work that waits, that nothing will tell when it can go on. */
void queue_keep_polling(void);

/* Runs work, unless a kernel has lost the context whose work is running. */
bool queue_attempt(struct work *work);

/* That context's failure, or 0. */
int queue_failure(void);

/* How often the program has waited for the device, or asked whether it has finished. */
uint64_t queue_wait_count(void);

void queue_drop_context(const struct context *context);
