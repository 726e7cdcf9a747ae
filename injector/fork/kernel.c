#include "fork/kernel.h"

#include "arch/system_call.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>

bool kernel_each_number(const char *folder, bool (*visit)(int number, int own))
{
    alignas(struct dirent64) char entries[2048];
    long list = SYSTEM_CALL(SYS_openat, AT_FDCWD, (long)folder, O_RDONLY | O_CLOEXEC), size = -1;
    bool goes_on = true;

    while (goes_on && (size = SYSTEM_CALL(SYS_getdents64, list, (long)entries, sizeof entries)) > 0)
        for (long at = 0; goes_on && at < size;) {
            const struct dirent64 *entry = (const struct dirent64 *)(entries + at);

            goes_on =
                *entry->d_name == '.' || visit((int)strtol(entry->d_name, nullptr, 10), (int)list);
            at += entry->d_reclen;
        }
    SYSTEM_CALL(SYS_close, list);
    return goes_on && size == 0;
}

signal_handler *kernel_replace_handler(int number, signal_handler *handler)
{
    struct {
        signal_handler *handler;
        uint64_t flags, restorer, mask;
    } action = {};

    SYSTEM_CALL(SYS_rt_sigaction, number, 0, (long)&action, sizeof action.mask);

    signal_handler *earlier = action.handler;

    if (!action.restorer)
        return nullptr;
    action.handler = handler;
    action.flags |= SA_SIGINFO | SA_RESTART;
    action.mask = ~(1ULL << (SIGSYS - 1)); /* which a trial needs for its system calls */
    SYSTEM_CALL(SYS_rt_sigaction, number, (long)&action, 0, sizeof action.mask);
    return earlier;
}
