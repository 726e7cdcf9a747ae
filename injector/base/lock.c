#include "base/lock.h"

#include <pthread.h>

static pthread_mutex_t mutexes[LOCK_COUNT]; /* all zeros is glibc's initialiser */

void lock_take(enum lock lock)
{
    pthread_mutex_lock(&mutexes[lock]);
}

void lock_release(enum lock lock)
{
    pthread_mutex_unlock(&mutexes[lock]);
}

void locks_take_all(void)
{
    for (enum lock lock = 0; lock < LOCK_COUNT; lock++)
        lock_take(lock);
}

void locks_release_all(void)
{
    for (enum lock lock = 0; lock < LOCK_COUNT; lock++)
        lock_release(lock);
}
