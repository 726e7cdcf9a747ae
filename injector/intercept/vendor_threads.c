#include "intercept/vendor_threads.h"

#include "arch/system_call.h"
#include "base/process.h"
#include "fork_channel.h"
#include "intercept/patch.h"
#include "intercept/vendor_code.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef typeof(pthread_create) thread_creator;

struct start {
    void *(*body)(void *);
    void *argument;
    bool is_inside;
};

static struct entry entry;
static atomic_bool stay_inside;
static thread_local bool is_vendor_thread;

static void leave_mark(void)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, VENDOR_THREAD_FORMAT, process_settings.record, (int)gettid());
    SYSTEM_CALL(SYS_mkdirat, AT_FDCWD, (long)path, 0700);
}

static void *run_inside(void *data)
{
    struct start start = *(struct start *)data;

    free(data);
    is_vendor_thread = true;
    hook_thread.depth = start.is_inside;
    if (process_settings.record)
        leave_mark();
    return start.body(start.argument);
}

static int create_thread(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *),
                         void *argument)
{
    thread_creator *original = (thread_creator *)entry.hook.original;

    if (hook_thread.depth == 0 && !is_vendor_thread &&
        !vendor_code_holds(__builtin_return_address(0)))
        return original(thread, attributes, body, argument);

    struct start *start = malloc(sizeof *start);

    if (!start)
        return EAGAIN;
    *start = (struct start){body, argument, stay_inside && hook_thread.depth > 0};

    int failure = original(thread, attributes, run_inside, start);

    if (failure)
        free(start);
    return failure;
}

const char *vendor_threads_mark(void)
{
    return entry.address
               ? entry.problem
               : patch_divert(&entry, (void *)pthread_create, (void (*)(void))create_thread);
}

const char *vendor_threads_follow(void)
{
    stay_inside = true;
    return vendor_threads_mark();
}
