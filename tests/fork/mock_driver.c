/* A driver that, like NVIDIA's, has a thread of its own and waits for it at exit, in code that is
 * pages away from its entry points. */
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

static pthread_t helper;
static sem_t must_end;

static void *help(void *)
{
    sem_wait(&must_end);
    return nullptr;
}

[[gnu::section(".text.unlikely"), gnu::aligned(16384)]] static void shut_down(void)
{
    sem_post(&must_end);
    pthread_join(helper, nullptr);
}

[[gnu::aligned(16384)]] int cuInit(unsigned)
{
    return sem_init(&must_end, 0, 0) || pthread_create(&helper, nullptr, help, nullptr) ||
           atexit(shut_down);
}

int cuMemAlloc_v2(void **block, size_t bytes)
{
    *block = malloc(bytes);
    return *block ? 0 : 2;
}
