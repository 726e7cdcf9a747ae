/* side_effects SCENARIO: a correct program whose error path touches something that a forked trial
 * would share with its host. Each run appends one line to `results`, in the current folder. */
#include <cuda_runtime_api.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void append(const char *line)
{
    FILE *results = fopen("results", "a");

    if (!results || fputs(line, results) < 0 || fclose(results) != 0)
        abort();
}

[[noreturn]] static void fail(void)
{
    fputs("a GPU call failed\n", stderr);
    exit(EXIT_FAILURE);
}

static bool work(void)
{
    void *first, *second;

    return cudaMalloc(&first, 64) == 0 && cudaMemset(first, 0, 64) == 0 &&
           cudaMalloc(&second, 64) == 0 && cudaDeviceSynchronize() == 0;
}

/* Its error path reads on too, and would take the host's input if the offset were shared. */
static bool late_input(void)
{
    int input = open("input", O_RDONLY);
    char start[2], rest[8] = "";
    bool is_read = read(input, start, sizeof start) == sizeof start, has_worked = work();

    if (!is_read || read(input, rest, sizeof rest - 1) < 0 || strcmp(rest, "cdef") != 0)
        abort();
    if (!has_worked)
        fail();
    return true;
}

static bool appends(void)
{
    FILE *results = fopen("results", "a");

    if (!results || fputs("buffered before the work\n", results) < 0 || !work())
        fail();
    return fclose(results) == 0;
}

static bool temporary_file(void)
{
    char name[] = "temporary-XXXXXX";
    int file = mkstemp(name);
    bool has_worked = work(), is_there = unlink(name) == 0;

    close(file);
    if (!has_worked)
        fail();
    return is_there;
}

static bool writes_on_failure(volatile int *memory)
{
    *memory = 1;
    if (!work()) {
        *memory = 2;
        fail();
    }
    return *memory == 1;
}

static bool pinned_memory(void)
{
    void *memory;

    if (cudaMallocHost(&memory, 4096) != 0)
        fail();
    return writes_on_failure(memory);
}

static bool shared_memory(void)
{
    return writes_on_failure(
        mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
}

/* Each call has a stack, and so a site, of its own. */
static void ask_from_many_sites(int depth)
{
    cudaGetDevice(&(int){});
    for (volatile int round = 0; depth > 0 && round < 1; round++) {
        ask_from_many_sites(depth - 1);
        ask_from_many_sites(depth - 1);
    }
}

static bool long_error_path(void)
{
    if (work())
        return true;
    ask_from_many_sites(10);
    fail();
}

static sem_t is_done;

/* Only the worker says that something failed. */
static void *report_when_done(void *has_worked)
{
    sem_wait(&is_done);
    if (!*(bool *)has_worked)
        fputs("the worker saw a failure\n", stderr);
    return nullptr;
}

static bool worker_thread(void)
{
    static bool has_worked;
    pthread_t worker;

    sem_init(&is_done, 0, 0);
    pthread_create(&worker, nullptr, report_when_done, &has_worked);
    usleep(20000);
    has_worked = work();
    sem_post(&is_done);
    pthread_join(worker, nullptr);
    if (!has_worked)
        exit(EXIT_FAILURE);
    return true;
}

static bool idle_thread(void)
{
    pthread_t worker;

    sem_init(&is_done, 0, 0);
    pthread_create(&worker, nullptr, report_when_done, nullptr);
    usleep(20000);
    if (!work())
        fail();
    return true;
}

static void note_fork(void)
{
    abort();
}

/* A trial is no child of the program's, and the locks that it holds are still its own. */
static bool notices_nothing(void)
{
    pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    pid_t self = getpid();

    signal(SIGCHLD, (void (*)(int))note_fork);
    pthread_atfork(note_fork, note_fork, note_fork);
    pthread_mutex_lock(&lock);

    bool has_worked = work();

    if (pthread_mutex_unlock(&lock) != 0 || getpid() != self)
        abort();
    if (!has_worked)
        fail();
    return wait(nullptr) < 0;
}

int main(int argc, char **argv)
{
#define SCENARIO(name)                                                                             \
    {                                                                                              \
        #name, name                                                                                \
    }
    static const struct {
        const char *name;
        bool (*run)(void);
    } scenarios[] = {
        SCENARIO(late_input),    SCENARIO(appends),         SCENARIO(temporary_file),
        SCENARIO(pinned_memory), SCENARIO(shared_memory),   SCENARIO(worker_thread),
        SCENARIO(idle_thread),   SCENARIO(notices_nothing), SCENARIO(long_error_path),
    };

    for (size_t index = 0; argc == 2 && index < sizeof scenarios / sizeof *scenarios; index++)
        if (strcmp(argv[1], scenarios[index].name) == 0)
            append(scenarios[index].run() ? "right\n" : "WRONG\n");
    return EXIT_SUCCESS;
}
