/* ranks SCENARIO processes|threads COUNT: runs COUNT NCCL ranks, which check their own results.
 * Rank 0 prints what it saw. On a real GPU, processes share device 0 over loopback. */
#include <cuda_runtime_api.h>
#include <nccl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define REQUIRE(condition) require(condition, #condition)
#define SHOW(call) printf("%s -> %d\n", #call, (int)(call))

/* More than a socket holds at once. */
constexpr int COUNT = 100000;
constexpr int MAX_RANKS = 16;

struct rank {
    int number;
    ncclComm_t communicator;
    cudaStream_t stream;
    int *source, *target;
};

static struct {
    ncclUniqueId id;
    pthread_barrier_t barrier;
} *shared;
static int size;
static void (*scenario)(struct rank *);

static void require(int holds, const char *text)
{
    if (!holds) {
        fprintf(stderr, "failed: %s\n", text);
        _exit(1);
    }
}

static void barrier(void)
{
    pthread_barrier_wait(&shared->barrier);
}

static int value(int rank, int part, int index)
{
    return 1000 * (rank + 1) + 10 * part + index % 7;
}

static int sum(int part, int index)
{
    int total = 0;

    for (int rank = 0; rank < size; rank++)
        total += value(rank, part, index);
    return total;
}

/* The last element of a part of the target, once `status` says that the operation is queued. */
static int result(const struct rank *self, ncclResult_t status, int part)
{
    int last = 0;

    REQUIRE(status == ncclSuccess && cudaStreamSynchronize(self->stream) == cudaSuccess);
    cudaMemcpy(&last, self->target + (part + 1) * COUNT - 1, sizeof last, cudaMemcpyDeviceToHost);
    return last;
}

#define BUFFERS self->source, self->target, COUNT, ncclInt
#define ON self->communicator, self->stream

static ncclResult_t all_reduce(const struct rank *self)
{
    return ncclAllReduce(BUFFERS, ncclSum, ON);
}

static void collectives(struct rank *self)
{
    const int end = COUNT - 1;
    const int last = size - 1;
    const int own = self->number;
    int got;

    REQUIRE(result(self, all_reduce(self), 0) == sum(0, end));
    REQUIRE(result(self, ncclAllReduce(BUFFERS, ncclMax, ON), 0) == value(last, 0, end));
    REQUIRE(result(self, ncclAllReduce(BUFFERS, ncclAvg, ON), 0) == sum(0, end) / size);
    REQUIRE(result(self, ncclReduceScatter(BUFFERS, ncclSum, ON), 0) == sum(own, end));
    REQUIRE(result(self, ncclAllGather(BUFFERS, ON), last) == value(last, 0, end));
    REQUIRE(result(self, ncclAlltoAll(BUFFERS, ON), last) == value(last, own, end));
    REQUIRE(result(self, ncclScatter(BUFFERS, last, ON), 0) == value(last, own, end));
    REQUIRE(result(self, ncclBroadcast(BUFFERS, last, ON), 0) == value(last, 0, end));
    got = result(self, ncclReduce(BUFFERS, ncclSum, 0, ON), 0);
    REQUIRE(got == (own == 0 ? sum(0, end) : value(last, 0, end)));
    got = result(self, ncclGather(BUFFERS, 0, ON), 0);
    REQUIRE(got == value(own == 0 ? 0 : last, 0, end));
    ncclGroupStart();
    ncclSend(self->source, COUNT, ncclInt, (own + 1) % size, ON);
    ncclRecv(self->target, COUNT, ncclInt, (own + last) % size, ON);
    REQUIRE(result(self, ncclGroupEnd(), 0) == value((own + last) % size, 0, end));
    REQUIRE(ncclCommDestroy(self->communicator) == ncclSuccess);
}

/* Rank 0 queues two dependent operations, and makes no call until the others have finished. */
static void unattended(struct rank *self)
{
    REQUIRE(result(self, all_reduce(self), 0) == sum(0, COUNT - 1));
    all_reduce(self);
    ncclAllReduce(self->target, self->target, COUNT, ncclInt, ncclSum, ON);
    if (self->number == 0)
        barrier();
    REQUIRE(result(self, ncclSuccess, 0) == size * sum(0, COUNT - 1));
    if (self->number != 0)
        barrier();
    REQUIRE(ncclCommDestroy(self->communicator) == ncclSuccess);
}

static void split(struct rank *self)
{
    ncclComm_t whole = self->communicator;
    int parity = self->number % 2;
    int highest = size - 1 - (size - 1 - parity) % 2;
    int place = -1;

    REQUIRE(ncclCommSplit(whole, parity, -self->number, &self->communicator, nullptr) ==
            ncclSuccess);
    ncclCommUserRank(self->communicator, &place);
    REQUIRE(place == (highest - self->number) / 2);
    REQUIRE(result(self, ncclBroadcast(BUFFERS, 0, ON), 0) == value(highest, 0, COUNT - 1));
    REQUIRE(ncclCommDestroy(self->communicator) == ncclSuccess);
    REQUIRE(ncclCommDestroy(whole) == ncclSuccess);
}

/* The asynchronous error, once there is one or `patience_ms` has passed. */
static int await_error(const struct rank *self, int patience_ms)
{
    ncclResult_t error = ncclSuccess;

    for (int waited_ms = 0; !error && waited_ms < patience_ms; waited_ms++) {
        usleep(1000);
        ncclCommGetAsyncError(self->communicator, &error);
    }
    return error;
}

/* All ranks do one all-reduce, and then the last misses the next. True for the last. */
static int is_missing(struct rank *self)
{
    result(self, all_reduce(self), 0);
    barrier();
    return self->number == size - 1;
}

static void wait_in_vain(struct rank *self, int patience_ms)
{
    int status = all_reduce(self);
    int error = await_error(self, patience_ms);
    int query = cudaStreamQuery(self->stream);

    if (self->number == 0)
        printf("call %d, query %d, asynchronous error %d\n", status, query, error);
}

static void give_up(struct rank *self)
{
    int status = ncclCommAbort(self->communicator);
    int synchronized = cudaStreamSynchronize(self->stream);

    if (self->number == 0)
        printf("abort %d, synchronize %d\n", status, synchronized);
}

static void idle(struct rank *self)
{
    if (!is_missing(self))
        wait_in_vain(self, 200);
    barrier();
    give_up(self);
}

static void aborted(struct rank *self)
{
    if (!is_missing(self))
        wait_in_vain(self, 10000);
    give_up(self);
}

static void killed(struct rank *self)
{
    if (is_missing(self))
        raise(SIGKILL);
    wait_in_vain(self, 10000);
    give_up(self);
}

/* For a rule that kills a rank in the second all-reduce. */
static void bereaved(struct rank *self)
{
    is_missing(self);
    wait_in_vain(self, 10000);
    give_up(self);
}

static void *abort_later(void *self)
{
    usleep(200000);
    puts("aborting");
    ncclCommAbort(((struct rank *)self)->communicator);
    return nullptr;
}

/* Rank 0 blocks in a synchronize until its watchdog aborts. */
static void watchdog(struct rank *self)
{
    pthread_t thread;

    is_missing(self);
    if (self->number == 0) {
        all_reduce(self);
        pthread_create(&thread, nullptr, abort_later, self);
        SHOW(cudaStreamSynchronize(self->stream));
        pthread_join(thread, nullptr);
    }
    barrier();
    if (self->number != 0)
        ncclCommAbort(self->communicator);
}

static void shrink(struct rank *self)
{
    ncclComm_t whole = self->communicator;
    int lost = size - 1;

    if (!is_missing(self)) {
        all_reduce(self);
        REQUIRE(ncclCommShrink(whole, &lost, 1, &self->communicator, nullptr, NCCL_SHRINK_ABORT) ==
                0);
        REQUIRE(result(self, all_reduce(self), 0) == sum(0, COUNT - 1) - value(lost, 0, COUNT - 1));
        REQUIRE(ncclCommDestroy(self->communicator) == ncclSuccess);
    }
    barrier();
    ncclCommAbort(whole);
}

static void *run_rank(void *number)
{
    struct rank self = {.number = (int)(size_t)number};
    size_t bytes = sizeof(int) * COUNT * size;
    int *values = malloc(bytes);
    int devices = 1;

    for (int index = 0; index < COUNT * size; index++)
        values[index] = value(self.number, index / COUNT, index % COUNT);
    cudaGetDeviceCount(&devices);
    cudaSetDevice(self.number % devices);
    cudaMalloc((void **)&self.source, bytes);
    cudaMalloc((void **)&self.target, bytes);
    cudaMemcpy(self.source, values, bytes, cudaMemcpyHostToDevice);
    cudaStreamCreate(&self.stream);
    free(values);
    if (self.number == 0)
        ncclGetUniqueId(&shared->id);
    barrier();
    REQUIRE(ncclCommInitRank(&self.communicator, size, shared->id, self.number) == ncclSuccess);
    scenario(&self);
    return nullptr;
}

static int run_threads(void)
{
    pthread_t threads[MAX_RANKS];

    for (size_t number = 0; number < (size_t)size; number++)
        pthread_create(&threads[number], nullptr, run_rank, (void *)number);
    for (int number = 0; number < size; number++)
        pthread_join(threads[number], nullptr);
    return 0;
}

static int run_processes(void)
{
    int failures = 0;
    int status;

    for (size_t number = 0; number < (size_t)size; number++) {
        if (fork() != 0)
            continue;
        setenv("NCCL_HOSTID", (char[]){(char)('a' + number), 0}, 1);
        setenv("NCCL_SOCKET_IFNAME", "lo", 1);
        alarm(60);
        run_rank((void *)number);
        exit(0);
    }
    while (wait(&status) > 0)
        failures += status != 0 && !(scenario == killed && status == SIGKILL);
    return failures;
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(struct rank *);
    } scenarios[] = {{"collectives", collectives},
                     {"unattended", unattended},
                     {"split", split},
                     {"idle", idle},
                     {"aborted", aborted},
                     {"killed", killed},
                     {"bereaved", bereaved},
                     {"watchdog", watchdog},
                     {"shrink", shrink}};
    pthread_barrierattr_t attributes;

    REQUIRE(count == 4);
    for (size_t index = 0; index < sizeof scenarios / sizeof *scenarios; index++)
        if (strcmp(words[1], scenarios[index].name) == 0)
            scenario = scenarios[index].run;
    size = atoi(words[3]);
    REQUIRE(scenario && size > 0 && size <= MAX_RANKS);
    shared =
        mmap(nullptr, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_barrierattr_init(&attributes);
    pthread_barrierattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(&shared->barrier, &attributes, size);
    return strcmp(words[2], "threads") == 0 ? run_threads() : run_processes();
}
