#include "fork/sleepers.h"
#include "driver.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <unistd.h>

constexpr int MAX_SLEEPERS = 1024;
constexpr int TEXT_BYTES = 200;

static struct {
    int thread;
    uintptr_t address;
} sleepers[MAX_SLEEPERS];
static unsigned sleeper_count;

static void read_about(int thread, const char *subject, char text[TEXT_BYTES])
{
    snprintf(text, TEXT_BYTES, "/proc/self/task/%d/%s", thread, subject);

    int file = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t length = read(file, text, TEXT_BYTES - 1);

    text[length < 0 ? 0 : length] = '\0';
    close(file);
}

static bool is_the_driver_s(int thread)
{
    char name[TEXT_BYTES];

    read_about(thread, "comm", name);
    return driver_owns_thread(name);
}

static bool add(int thread)
{
    char text[TEXT_BYTES], *at = text;
    uintptr_t words[5]; /* the system call's number, and its first arguments */

    read_about(thread, "syscall", text);
    for (size_t index = 0; index < sizeof words / sizeof *words; index++)
        words[index] = strtoul(at, &at, 0);

    unsigned operation = words[2] & FUTEX_CMD_MASK;

    if (words[0] != SYS_futex || (operation != FUTEX_WAIT && operation != FUTEX_WAIT_BITSET) ||
        words[4] != 0 || sleeper_count == MAX_SLEEPERS)
        return false;
    sleepers[sleeper_count].thread = thread;
    sleepers[sleeper_count++].address = words[1];
    /* With another value there, the thread has been woken already. */
    return __atomic_load_n((uint32_t *)words[1], __ATOMIC_RELAXED) == (uint32_t)words[3];
}

bool sleepers_list(void)
{
    sleeper_count = 0;
    if (__libc_single_threaded)
        return true;

    DIR *threads = opendir("/proc/self/task");
    bool all_sleep = threads != nullptr;

    for (const struct dirent *each; all_sleep && (each = readdir(threads));) {
        int thread = atoi(each->d_name);

        all_sleep = thread == 0 || thread == gettid() || is_the_driver_s(thread) || add(thread);
    }
    if (threads)
        closedir(threads);
    /* One that was looked at late may have woken one that was looked at early. */
    for (unsigned index = 0, count = sleeper_count; all_sleep && count > 1 && index < count;
         index++)
        all_sleep = add(sleepers[index].thread);
    return all_sleep;
}

bool sleepers_exist(void)
{
    return sleeper_count > 0;
}

bool sleepers_wait_on(uintptr_t address)
{
    for (unsigned index = 0; index < sleeper_count; index++)
        if (sleepers[index].address == address)
            return true;
    return false;
}
