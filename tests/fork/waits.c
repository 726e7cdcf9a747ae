/* waits WAY: when its allocation fails, it does not end. `waits processes` starts too many. */
#include <cuda_runtime.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static sem_t never;

/* It has the name of one of the driver's threads, but is the program's and may yet wake it. */
static void *doze(void *)
{
    prctl(PR_SET_NAME, "cuda-EvtHandlr");
    sleep(1000);
    sem_post(&never);
    return nullptr;
}

int main(int, char **argv)
{
    pthread_t thread;
    void *memory;

    sem_init(&never, 0, 0);
    for (int count = 0; strcmp(argv[1], "processes") == 0 && count < 4200; count++)
        if (fork() == 0)
            _exit(cudaGetDevice(&count));
    while (wait(nullptr) > 0)
        continue;
    if (cudaMalloc(&memory, 64) == cudaSuccess)
        return cudaFree(memory);
    if (strcmp(argv[1], "dozes") == 0)
        pthread_create(&thread, nullptr, doze, nullptr);
    for (unsigned pause_us = 1000; strcmp(argv[1], "backs_off") == 0; pause_us *= 2) {
        puts("waiting for memory");
        usleep(pause_us);
    }
    sem_wait(&never);
}
