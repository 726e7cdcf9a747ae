/* side_effects SCENARIO: a correct program whose error path touches something that a forked trial
 * would share with its parent. Each run that gets to its end appends one line to cache/results. */
#include <cuda_runtime_api.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void append(const char *line)
{
    FILE *results = fopen("cache/results", "a");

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

/* Two descriptors share one offset, and the error path writes through both. */
static bool logs(void)
{
    int log = open("log", O_RDWR | O_CREAT | O_EXCL, 0600), twin = log < 0 ? -1 : dup(log);
    char text[32] = "";

    if (twin < 0)
        abort();
    dprintf(log, "start ");
    if (!work()) {
        dprintf(twin, "failed ");
        dprintf(log, "badly");
        if (pread(log, text, sizeof text - 1, 0) < 0 || strcmp(text, "start failed badly") != 0)
            abort();
        fail();
    }
    dprintf(twin, "end");
    return pread(log, text, sizeof text - 1, 0) > 0 && strcmp(text, "start end") == 0;
}

/* As pytest captures output. */
static bool nameless_file(void)
{
    FILE *file = tmpfile();

    if (!file)
        abort();

    if (!work()) {
        fputs("failed", file);
        fail();
    }
    return fseek(file, 0, SEEK_END) == 0 && ftell(file) == 0;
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

static atomic_bool must_stop;

static void *spin(void *)
{
    while (!must_stop)
        free(malloc(100));
    return nullptr;
}

/* It blocks every signal, and would notice a sleep that ended early. */
static void *beat(void *)
{
    sigset_t all;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    while (!must_stop)
        if (usleep(2000) != 0 || poll(nullptr, 0, 1) != 0)
            return "woken";
    return nullptr;
}

static bool busy_threads(void)
{
    pthread_t spinner, beater;
    void *complaint;

    pthread_create(&spinner, nullptr, spin, nullptr);
    pthread_create(&beater, nullptr, beat, nullptr);
    usleep(20000);

    bool has_worked = work();

    must_stop = true;
    pthread_join(spinner, nullptr);
    pthread_join(beater, &complaint);
    if (complaint)
        abort();
    if (!has_worked)
        fail();
    return true;
}

static void *work_and_tell(void *has_worked)
{
    *(bool *)has_worked = work();
    return nullptr;
}

static bool calls_on_a_worker(void)
{
    pthread_t worker;
    bool has_worked;

    pthread_create(&worker, nullptr, work_and_tell, &has_worked);
    pthread_join(worker, nullptr);
    if (!has_worked)
        fail();
    return true;
}

static bool thread_on_failure(void)
{
    pthread_t reporter;

    if (work())
        return true;
    sem_init(&is_done, 0, 1);
    pthread_create(&reporter, nullptr, report_when_done, &(bool){});
    pthread_join(reporter, nullptr);
    exit(EXIT_FAILURE);
}

/* Its last failure is only logged. Trials take longer than it allows itself. */
static bool own_deadline(void)
{
    struct timespec start, end;
    void *memory;

    clock_gettime(CLOCK_MONOTONIC, &start);
    if (!work()) {
        usleep(400000);
        fail();
    }
    if (cudaMalloc(&memory, 64) != 0)
        fputs("no spare memory\n", stderr);
    clock_gettime(CLOCK_MONOTONIC, &end);
    if ((end.tv_sec - start.tv_sec) * 1000 + (end.tv_nsec - start.tv_nsec) / 1000000 > 1500)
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
        SCENARIO(late_input),        SCENARIO(logs),
        SCENARIO(own_deadline),      SCENARIO(nameless_file),
        SCENARIO(busy_threads),      SCENARIO(thread_on_failure),
        SCENARIO(calls_on_a_worker), SCENARIO(temporary_file),
        SCENARIO(pinned_memory),     SCENARIO(shared_memory),
        SCENARIO(worker_thread),     SCENARIO(idle_thread),
        SCENARIO(notices_nothing),   SCENARIO(long_error_path),
    };

    for (size_t index = 0; argc == 2 && index < sizeof scenarios / sizeof *scenarios; index++)
        if (strcmp(argv[1], scenarios[index].name) == 0)
            append(scenarios[index].run() ? "right\n" : "WRONG\n");
    return EXIT_SUCCESS;
}
