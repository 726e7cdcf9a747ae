/* Fails its own test of results in every run. On an error it exits with the same status, and a
 * worker does its work in the meantime. */
#include "work.h"

#include <pthread.h>

static void *work(void *values)
{
    launch_fill(values, 0);
    return nullptr;
}

static void *shared;

static void let_worker_finish(void)
{
    pthread_t thread;

    pthread_create(&thread, nullptr, work, shared);
    pthread_join(thread, nullptr);
}

int main(void)
{
    static float host[COUNT];
    void *values;

    must(cudaMalloc(&shared, BYTES));
    atexit(let_worker_finish);
    must(cudaMalloc(&values, BYTES));
    must(cudaMemcpy(host, values, BYTES, cudaMemcpyDeviceToHost));
    must(cudaFree(values));
    return host[0] == 42 ? 0 : 1;
}
