#include "intercept/vendor_threads.h"

#include "intercept/patch.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

typedef typeof(pthread_create) thread_creator;

struct start {
    void *(*body)(void *);
    void *argument;
};

static struct entry entry;

static void *run_inside(void *data)
{
    struct start start = *(struct start *)data;

    free(data);
    hook_thread.depth = 1;
    return start.body(start.argument);
}

static int create_thread(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *),
                         void *argument)
{
    thread_creator *original = (thread_creator *)entry.hook.original;

    if (hook_thread.depth == 0)
        return original(thread, attributes, body, argument);

    struct start *start = malloc(sizeof *start);

    if (!start)
        return EAGAIN;
    *start = (struct start){body, argument};

    int failure = original(thread, attributes, run_inside, start);

    if (failure)
        free(start);
    return failure;
}

const char *vendor_threads_follow(void)
{
    return entry.address
               ? entry.problem
               : patch_divert(&entry, (void *)pthread_create, (void (*)(void))create_thread);
}
