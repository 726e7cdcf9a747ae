#include "state/remark.h"

#include "state/host_thread.h"
#include "state/monitor.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

struct pending {
    struct pending *next;
    uint64_t thread; /* 0 for any */
    struct simulator_remark remark;
};

static struct pending *first;
static atomic_uint count;

void remark_make(int kind, const char *format, ...)
{
    const struct host_thread *thread = host_thread_self();
    struct pending *pending = heap_zeroed(sizeof *pending);
    struct pending **last = &first;
    va_list arguments;

    pending->thread = thread->is_in_call ? thread->id : 0;
    pending->remark.kind = kind;
    va_start(arguments, format);
    vsnprintf(pending->remark.text, sizeof pending->remark.text, format, arguments);
    va_end(arguments);
    while (*last)
        last = &(*last)->next;
    *last = pending;
    count++;
}

bool simulator_take_remark(struct simulator_remark *remark)
{
    struct pending **place = &first;

    /* A call made from within a model leaves its remarks to the program's own. */
    if (!count || host_thread_self()->is_in_call)
        return false;
    monitor_enter();
    while (*place && (*place)->thread && (*place)->thread != host_thread_self()->id)
        place = &(*place)->next;

    struct pending *taken = *place;

    if (taken) {
        *remark = taken->remark;
        *place = taken->next;
        count--;
    }
    monitor_leave();
    free(taken);
    return taken != nullptr;
}
