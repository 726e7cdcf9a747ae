#include "fork/files.h"

#include "fork/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

constexpr int MAX_OWN_DESCRIPTORS = 4096;
constexpr int MEMORY_DEVICES = 1; /* the major number of /dev/null, /dev/zero and /dev/urandom */

/* Where the engine reads the output. The program may have moved either, or redirected its own. */
static struct stat outputs[2];

/* The descriptors whose offset the parent does not share. */
static bool is_own[MAX_OWN_DESCRIPTORS];

void files_prepare(void)
{
    char path[64];

    for (int index = 0; index < 2 && !outputs[index].st_ino; index++) {
        snprintf(path, sizeof path, "/proc/%d/fd/%d", getppid(), STDOUT_FILENO + index);
        stat(path, &outputs[index]);
    }
}

static bool is_memory_device(const struct stat *status)
{
    return S_ISCHR(status->st_mode) && major(status->st_rdev) == MEMORY_DEVICES;
}

/* Whether using it leaves no trace for the parent. So it is with a descriptor that is not open. */
static bool is_harmless(long file, struct stat *status)
{
    if (SYSTEM_CALL(SYS_fstat, file, (long)status) != 0)
        return true;
    for (int index = 0; index < 2; index++)
        if (status->st_ino == outputs[index].st_ino && status->st_dev == outputs[index].st_dev)
            return true;
    return is_memory_device(status);
}

static bool has_own_offset(long file)
{
    return (unsigned)file < MAX_OWN_DESCRIPTORS && is_own[(unsigned)file];
}

static void set_own_offset(long file, bool has_one)
{
    if ((unsigned)file < MAX_OWN_DESCRIPTORS)
        is_own[(unsigned)file] = has_one;
}

/* Gives the descriptor an offset of its own. The parent waits, so the shared one stands still. */
static void unshare_offset(long file)
{
    char path[40];
    struct stat status = {};

    if (has_own_offset(file) || is_harmless(file, &status))
        return;
    if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        channel_abandon("input from a pipe, a socket or a device", "");
    snprintf(path, sizeof path, "/proc/self/fd/%d", (int)file);

    long flags = SYSTEM_CALL(SYS_fcntl, file, F_GETFL) & (O_ACCMODE | O_APPEND);
    long own = SYSTEM_CALL(SYS_openat, AT_FDCWD, (long)path, flags);
    long offset = SYSTEM_CALL(SYS_lseek, file, 0, SEEK_CUR);

    if (own < 0 || SYSTEM_CALL(SYS_lseek, own, offset, SEEK_SET) != offset ||
        SYSTEM_CALL(SYS_dup3, own, file) < 0)
        channel_abandon("a file that cannot be opened again", "");
    SYSTEM_CALL(SYS_close, own);
    set_own_offset(file, true);
}

static void check_open(long folder, long path, long flags)
{
    struct stat status = {};

    if (flags & (O_ACCMODE | O_CREAT | O_TRUNC))
        channel_abandon("to write a file", "");
    /* Merely opening a pipe is seen at its other end. */
    if (SYSTEM_CALL(SYS_newfstatat, folder, path, (long)&status) == 0 && !S_ISREG(status.st_mode) &&
        !S_ISDIR(status.st_mode) && !is_memory_device(&status))
        channel_abandon("a named pipe or a device", "");
}

static bool is_allowed(const struct system_call *call)
{
    const long *arguments = call->arguments;
    struct stat status = {};

    switch (call->number) {
    case SYS_write:
    case SYS_writev:
    case SYS_fsync:
        if (!is_harmless(arguments[0], &status))
            channel_abandon("to write a file, a pipe or a socket", "");
        return true;
    case SYS_read:
    case SYS_readv:
    case SYS_pread64:
    case SYS_getdents64:
    case SYS_lseek:
        unshare_offset(arguments[0]);
        return true;
    case SYS_openat:
        check_open(arguments[0], arguments[1], arguments[2]);
        return true;
    case SYS_mmap:
        return !(arguments[3] & MAP_SHARED) || arguments[3] & MAP_ANONYMOUS ||
               (SYSTEM_CALL(SYS_fcntl, arguments[4], F_GETFL) & O_ACCMODE) == O_RDONLY;
    case SYS_fcntl:
        return arguments[1] == F_GETFD || arguments[1] == F_SETFD || arguments[1] == F_GETFL;
    case SYS_ioctl:
        return arguments[1] == TCGETS || arguments[1] == TIOCGWINSZ || arguments[1] == FIOCLEX;
    default:
        return false;
    }
}

static bool duplicates(const struct system_call *call)
{
    return call->number == SYS_dup || call->number == SYSTEM_CALL_DUP2 ||
           call->number == SYS_dup3 ||
           (call->number == SYS_fcntl &&
            (call->arguments[1] == F_DUPFD || call->arguments[1] == F_DUPFD_CLOEXEC));
}

bool files_answer(const struct system_call *call, long *result)
{
    if (!duplicates(call) && !is_allowed(call))
        return false;
    *result = system_call_make(call);
    if (call->number == SYS_openat || duplicates(call))
        set_own_offset(*result, call->number == SYS_openat || has_own_offset(call->arguments[0]));
    if (*result == -EFAULT)
        channel_abandon("memory that it does not have", "");
    return true;
}
