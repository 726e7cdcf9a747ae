/* Leaks on an error path in a thread, and crashes on one in a forked child. */
#include "work.h"

#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static void *work(void *done)
{
    void *values;

    if (failed(cudaMalloc(&values, BYTES)) || failed(cudaMemset(values, 0, BYTES)))
        return nullptr;
    cudaFree(values);
    return done;
}

int main(void)
{
    pthread_t thread;
    void *done;
    int status;

    if (fork() == 0) {
        cudaEvent_t event;

        if (cudaEventCreate(&event) != cudaSuccess)
            raise(SIGSEGV);
        _exit(0);
    }
    wait(&status);
    pthread_create(&thread, nullptr, work, &status);
    pthread_join(thread, &done);
    return done ? 0 : 1;
}
