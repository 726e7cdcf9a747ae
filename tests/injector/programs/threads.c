/* threads THREADS CALLS: calls a function that needs no device, and prints how many failed. */
#include <curand.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_barrier_t start;
static atomic_long failures;
static long calls_each;

static void *call(void *unused)
{
    int version;

    pthread_barrier_wait(&start);
    for (long index = 0; index < calls_each; index++)
        if (curandGetVersion(&version) != CURAND_STATUS_SUCCESS)
            failures++;
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t threads[256];
    long count = argc == 3 ? atol(argv[1]) : 0;

    if (count < 1 || count > 256)
        return 2;
    calls_each = atol(argv[2]) / count;
    pthread_barrier_init(&start, nullptr, count);
    for (long index = 0; index < count; index++)
        pthread_create(&threads[index], nullptr, call, nullptr);
    for (long index = 0; index < count; index++)
        pthread_join(threads[index], nullptr);
    printf("%ld\n", failures);
}
