#include "state/queue.h"

#include "state/adoption.h"
#include "state/blocks.h"
#include "state/monitor.h"
#include "state/stream.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

/* For this long after its launch, a kernel that nobody has waited for counts as running. */
constexpr int KERNEL_NS = 80 * 1000 * 1000;

struct pending {
    STAILQ_ENTRY(pending) link;
    uint64_t serial;
    struct work *work;
};

/* It outlives its stream, as the work on a destroyed stream does. */
struct backlog {
    LIST_ENTRY(backlog) link;
    uint64_t stream;
    const struct context *context;
    enum stream_sync sync;
    STAILQ_HEAD(, pending) items;
};

struct wait_work {
    struct work work;
    struct ticket ticket;
};

static LIST_HEAD(, backlog) backlogs;
static uint64_t last_serial;
static uint64_t settled_serial; /* the program has seen kernels up to here finish */
static uint64_t wait_count;
static bool is_nudged, is_polling;
static unsigned poller_generation;    /* of the process in which it runs; 0 when there is none */
static const struct context *working; /* whose work is running */

static struct backlog *backlog_of(uint64_t stream)
{
    struct backlog *backlog;

    LIST_FOREACH (backlog, &backlogs, link)
        if (backlog->stream == stream)
            break;
    return backlog;
}

int queue_failure(void)
{
    return working->failure;
}

bool queue_attempt(struct work *work)
{
    /* A stream's callback is told of the failure. */
    bool is_skipped = working->failure && work->node_type != VALUE_cudaGraphNodeTypeHost;

    return !work->run || is_skipped || work->run(work);
}

static bool attempt(struct work *work, const struct context *context)
{
    working = context;
    return queue_attempt(work);
}

static void append(const struct stream *stream, struct work *work)
{
    struct backlog *backlog = backlog_of(stream->object.handle);
    struct pending *pending;

    last_serial++;
    if (backlog ? !work->run : attempt(work, stream->object.context))
        return;
    if (!backlog) {
        backlog = heap_zeroed(sizeof *backlog);
        backlog->stream = stream->object.handle;
        backlog->context = stream->object.context;
        backlog->sync = stream->sync;
        STAILQ_INIT(&backlog->items);
        LIST_INSERT_HEAD(&backlogs, backlog, link);
    }
    pending = heap_zeroed(sizeof *pending);
    pending->serial = last_serial;
    pending->work = heap_copy(work, work->size);
    STAILQ_INSERT_TAIL(&backlog->items, pending, link);
}

bool queue_has_passed(struct ticket ticket)
{
    const struct backlog *backlog = backlog_of(ticket.stream);

    return !backlog || STAILQ_FIRST(&backlog->items)->serial > ticket.serial;
}

static bool run_wait(struct work *work)
{
    return queue_has_passed(((struct wait_work *)work)->ticket);
}

void queue_follow(struct stream *stream, struct ticket ticket)
{
    struct wait_work wait = {{.run = run_wait, .size = sizeof wait}, ticket};

    if (!queue_has_passed(ticket))
        append(stream, &wait.work);
}

/* The legacy stream and the blocking streams of its context wait for each other. */
static void follow_implicitly(struct stream *stream)
{
    const struct backlog *other;

    if (stream->sync == STREAM_NON_BLOCKING)
        return;
    LIST_FOREACH (other, &backlogs, link)
        if (other->context == stream->object.context && other->sync != STREAM_NON_BLOCKING &&
            other->sync != stream->sync)
            queue_follow(stream, (struct ticket){.stream = other->stream, .serial = last_serial});
}

void queue_submit(struct stream *stream, struct work *work)
{
    follow_implicitly(stream);
    append(stream, work);
    if (is_nudged)
        queue_advance();
}

void queue_note_launch(struct stream *stream)
{
    stream->launch_serial = last_serial;
    stream->launch_ns = monitor_clock_ns();
    /* The host would see what the real kernel writes there. */
    if (block_count_managed() > 0)
        adoption_miss();
}

struct ticket queue_ticket(struct stream *stream)
{
    if (stream->sync == STREAM_LEGACY)
        follow_implicitly(stream);
    return (struct ticket){stream->object.handle, last_serial, stream->launch_serial,
                           stream->launch_ns};
}

static void pop(struct backlog *backlog)
{
    struct pending *pending = STAILQ_FIRST(&backlog->items);

    STAILQ_REMOVE_HEAD(&backlog->items, link);
    free(pending->work);
    free(pending);
}

/* Pops the work that can run, or all of it if it is `dropped`. Frees a backlog that ends empty. */
static void drain(struct backlog *backlog, bool dropped)
{
    while (dropped || attempt(STAILQ_FIRST(&backlog->items)->work, backlog->context)) {
        pop(backlog);
        is_nudged = true;
        if (STAILQ_EMPTY(&backlog->items)) {
            LIST_REMOVE(backlog, link);
            free(backlog);
            return;
        }
    }
}

static void drain_all(const struct context *dropped)
{
    struct backlog *next;
    bool has_changed = false;

    do {
        is_nudged = is_polling = false;
        for (struct backlog *backlog = LIST_FIRST(&backlogs); backlog; backlog = next) {
            next = LIST_NEXT(backlog, link);
            drain(backlog, backlog->context == dropped);
        }
        has_changed |= is_nudged;
    } while (is_nudged);
    if (has_changed)
        monitor_wake();
}

void queue_advance(void)
{
    drain_all(nullptr);
}

void queue_drop_context(const struct context *context)
{
    drain_all(context);
}

void queue_nudge(void)
{
    is_nudged = true;
}

/* The host may be watching memory for the kernel's answer, and then it makes no call. */
static void *poll_in_background(void *unused)
{
    constexpr int PAUSE_US = 1000;

    monitor_enter();
    while (is_polling) {
        monitor_leave();
        usleep(PAUSE_US);
        monitor_enter();
        queue_advance();
    }
    poller_generation = 0;
    monitor_leave();
    return unused;
}

void queue_keep_polling(void)
{
    is_polling = true;
    monitor_wake();
    if (poller_generation != monitor_generation())
        monitor_spawn(poll_in_background, nullptr);
    poller_generation = monitor_generation();
}

uint64_t queue_wait_count(void)
{
    return wait_count;
}

/* A kernel that polls memory runs on whichever thread waits, and lets the others in between. */
static void wait_for_change(void)
{
    if (!is_polling) {
        monitor_wait();
        return;
    }
    monitor_leave();
    sched_yield();
    monitor_enter();
    queue_advance();
}

bool queue_poll(struct ticket ticket)
{
    wait_count++;
    queue_advance();
    if (!queue_has_passed(ticket))
        return false;
    if (ticket.launch_serial <= settled_serial || adoption_has_begun())
        return true;
    settled_serial = last_serial;
    return monitor_clock_ns() - ticket.launch_ns > KERNEL_NS;
}

void queue_await(struct ticket ticket)
{
    queue_advance();
    while (!queue_has_passed(ticket))
        wait_for_change();
    wait_count++;
    settled_serial = last_serial;
}

static bool has_backlog(const struct context *context, uint64_t serial)
{
    const struct backlog *backlog;

    LIST_FOREACH (backlog, &backlogs, link)
        if (backlog->context == context && STAILQ_FIRST(&backlog->items)->serial <= serial)
            return true;
    return false;
}

void queue_await_context(const struct context *context)
{
    uint64_t serial = last_serial;

    queue_advance();
    while (has_backlog(context, serial))
        wait_for_change();
    wait_count++;
    settled_serial = last_serial;
}
