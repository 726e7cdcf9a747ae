/* An early return leaves a mutex locked. */
#include "work.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool pool_take(void **block)
{
    pthread_mutex_lock(&lock);
    if (failed(cudaMalloc(block, BYTES))) { /* shows: hung */
        if (FIXED)
            pthread_mutex_unlock(&lock);
        return false;
    }
    pthread_mutex_unlock(&lock);
    return true;
}

int main(void)
{
    void *block;
    bool has_block = pool_take(&block);

    pthread_mutex_lock(&lock); /* the pool shuts down */
    return has_block ? 0 : 1;
}
