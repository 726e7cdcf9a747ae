/* unasked SCENARIO: correct programs in which no call may fail by itself. Prints what went wrong.
 */
#include <cuda_runtime_api.h>
#include <link.h>
#include <nccl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int THREADS = 8;

static pthread_barrier_t start;
static atomic_int failures;
static int rounds;

static void *allocate(void *)
{
    void *memory;

    pthread_barrier_wait(&start);
    for (int round = 0; round < rounds; round++)
        if (cudaMalloc(&memory, 1 << 20) != cudaSuccess || cudaFree(memory) != cudaSuccess)
            failures++;
    return nullptr;
}

static void allocate_together(int count)
{
    pthread_t threads[THREADS];

    rounds = count;
    pthread_barrier_init(&start, nullptr, THREADS);
    for (int index = 0; index < THREADS; index++)
        pthread_create(&threads[index], nullptr, allocate, nullptr);
    for (int index = 0; index < THREADS; index++)
        pthread_join(threads[index], nullptr);
    printf("%d", failures);
}

static int stay_in_loader(struct dl_phdr_info *, size_t, void *)
{
    pthread_barrier_wait(&start);
    pthread_barrier_wait(&start);
    return 1;
}

static void *enter_loader(void *)
{
    dl_iterate_phdr(stay_in_loader, nullptr);
    return nullptr;
}

/* One child exits and one aborts, while another thread has the loader's lock. */
static void fork_beside_loader(void)
{
    pthread_t thread;
    int status;

    pthread_barrier_init(&start, nullptr, 2);
    cudaFree(nullptr);
    pthread_create(&thread, nullptr, enter_loader, nullptr);
    pthread_barrier_wait(&start);
    for (int aborts = 0; aborts < 2; aborts++) {
        if (fork() == 0) {
            alarm(10);
            cudaGetLastError();
            aborts ? abort() : exit(0);
        }
        wait(&status);
        dprintf(STDOUT_FILENO, "%d ", WTERMSIG(status));
    }
    pthread_barrier_wait(&start);
    pthread_join(thread, nullptr);
}

static void reduce_in_two_ranks(void)
{
    ncclComm_t ranks[2];
    void *memory;

    ncclCommInitAll(ranks, 2, nullptr);
    cudaMalloc(&memory, 4);
    ncclGroupStart();
    for (int rank = 0; rank < 2; rank++)
        printf(rank ? " %d" : "%d",
               !!ncclAllReduce(memory, memory, 1, ncclFloat, ncclSum, ranks[rank], nullptr));
    ncclGroupEnd();
}

int main(int argc, char **argv)
{
    if (argc == 3)
        allocate_together(atoi(argv[2]));
    else if (argc == 2 && strcmp(argv[1], "fork") == 0)
        fork_beside_loader();
    else
        reduce_in_two_ranks();
}
