/* Meets a failed allocation in the way that its argument names. */
#include "work.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *argument;

static void flood(void)
{
    for (;;)
        puts("flood flood flood flood flood flood flood flood flood flood flood flood flood");
}

static void daemonize(void)
{
    if (fork() == 0) {
        setsid();
        signal(SIGTERM, SIG_IGN);
        for (;;)
            pause();
    }
}

static void close_everything(void)
{
    closefrom(0);
    cudaDeviceSynchronize();
    raise(SIGSEGV);
}

static void sleep_long(void)
{
    sleep(4);
}

static void spin(void)
{
    for (volatile bool waits = true; waits;)
        continue;
}

static void overflow_heap(void)
{
    void *volatile block = malloc(1);

    free(block);
    free(block); // NOLINT(clang-analyzer-unix.Malloc)
}

static void scribble(void)
{
    const char *folder = getenv("FAULT_RECORD");
    char line[512];
    void *start;
    FILE *maps = fopen("/proc/self/maps", "r");

    while (maps && folder && fgets(line, sizeof line, maps))
        if (strstr(line, folder) && sscanf(line, "%p", &start) == 1)
            memset((char *)start + 72, 0xa5, 512);
    _exit(0);
}

/* Only in the first run that gets here. A sweep would undo a call of mkdir(). */
static void crash_once(void)
{
    if (syscall(SYS_mkdirat, AT_FDCWD, argument, 0700) == 0)
        raise(SIGSEGV);
}

static void use_own_handler(void)
{
    raise(SIGSEGV);
}

static void on_signal(int) {}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*act)(void);
    } ways[] = {{"flood", flood},       {"daemonize", daemonize}, {"close", close_everything},
                {"sleep", sleep_long},  {"spin", spin},           {"heap", overflow_heap},
                {"scribble", scribble}, {"once", crash_once},     {"handler", use_own_handler}};
    void *block;

    if (argc < 2)
        return 2;
    argument = argv[2];
    if (strcmp(argv[1], "handler") == 0)
        signal(SIGSEGV, on_signal);
    if (!failed(cudaMalloc(&block, BYTES)))
        return 0;
    for (size_t index = 0; index < sizeof ways / sizeof *ways; index++)
        if (strcmp(argv[1], ways[index].name) == 0)
            ways[index].act();
    return 1;
}
