#include "state/monitor.h"

#include <gpufault/exit_status.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static unsigned generation = 1;

static void restart_in_child(void)
{
    pthread_cond_init(&changed, nullptr);
    generation++;
    monitor_leave();
}

void monitor_start(void)
{
    pthread_atfork(monitor_enter, monitor_leave, restart_in_child);
}

void monitor_enter(void)
{
    pthread_mutex_lock(&lock);
}

void monitor_leave(void)
{
    pthread_mutex_unlock(&lock);
}

void monitor_wait(void)
{
    int cancel_state;

    /* A thread cancelled here would die holding the lock. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_cond_wait(&changed, &lock);
    pthread_setcancelstate(cancel_state, nullptr);
}

void monitor_wake(void)
{
    pthread_cond_broadcast(&changed);
}

void monitor_spawn(void *(*body)(void *), void *data)
{
    sigset_t blocked;
    sigset_t before;
    pthread_t thread;

    /* A crash in the program's callback must still reach its handler. */
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGILL);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    if (pthread_create(&thread, nullptr, body, data) != 0)
        monitor_give_up("a thread");
    pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

unsigned monitor_generation(void)
{
    return generation;
}

uint64_t monitor_clock_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void monitor_stop(const char *format, ...)
{
    char text[1000];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    dprintf(STDERR_FILENO, "gpufault: the simulated device %s\n", text);
    _exit(GF_EXIT_STATUS);
}

void monitor_give_up(const char *lacking)
{
    monitor_stop("cannot get %s from the host", lacking);
}

static void *checked(void *memory)
{
    if (!memory)
        monitor_give_up("memory");
    return memory;
}

void *heap_zeroed(size_t size)
{
    return checked(calloc(1, size ? size : 1));
}

void *heap_resize(void *memory, size_t size)
{
    return checked(realloc(memory, size ? size : 1));
}

void *heap_copy(const void *memory, size_t size)
{
    return memcpy(heap_resize(nullptr, size), memory, size);
}
