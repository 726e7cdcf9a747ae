#include "fork/files.h"

#include "files/path.h"
#include "files/store.h"
#include "fork/channel.h"
#include "fork/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* To copy a larger one for each trial would cost more than most restarts. */
constexpr int LARGEST_FILE_BYTES = 16 << 20;
constexpr int MAX_SAVED = 64;
/* TCGETS2, which isatty() uses from glibc 2.42. Its header cannot be included beside the C
 * library's. */
constexpr long TERMINAL_GET_SETTINGS = 0x802c542a;

/* The files that are saved already, so that most writes cost one look. */
static struct stat saved[MAX_SAVED];
static _Atomic unsigned saved_count;

/* False if using it leaves no trace for the parent. So it is with a descriptor that is not open. */
static bool matters(long file, struct stat *status)
{
    return SYSTEM_CALL(SYS_fstat, file, (long)status) == 0 && !descriptors_is_harmless(status);
}

static void save(const char *name, const struct stat *status)
{
    if (status->st_size > LARGEST_FILE_BYTES || store_note(name, status) != 0)
        channel_abandon("to write a large file", "");
}

static void save_named(const char *name, const struct stat *status)
{
    if (!store_keeps(name))
        channel_abandon("to write a cache or a profile", "");
    save(name, status);
}

static void before_write(long file, pid_t parent)
{
    char path[40], name[PATH_MAX];
    struct stat status = {};

    if (!matters(file, &status))
        return;
    if (!S_ISREG(status.st_mode))
        channel_abandon("to write a pipe, a socket or a device", "");
    for (unsigned index = 0; index < saved_count && index < MAX_SAVED; index++)
        if (saved[index].st_ino == status.st_ino && saved[index].st_dev == status.st_dev)
            return;
    snprintf(path, sizeof path, "/proc/thread-self/fd/%d", (int)file);
    if (status.st_nlink > 0) {
        if (path_resolve(AT_FDCWD, path, true, name, &status) != 0)
            channel_abandon("a file that has no path", "");
        save_named(name, &status);
    } else if (descriptors_find(&status) >= 0) {
        snprintf(name, sizeof name, "/proc/%d/fd/%d", parent, descriptors_find(&status));
        save(name, &status);
    }

    unsigned slot = saved_count++;

    if (slot < MAX_SAVED)
        saved[slot] = status;
}

/* A file that is put back under its name is another file, which the parent does not have open. */
static void before_naming(long folder, long path, bool may_be_folder)
{
    char name[PATH_MAX];
    struct stat status;

    if (path_resolve((int)folder, (const char *)path, false, name, &status) != 0)
        return;
    if (status.st_mode &&
        (S_ISDIR(status.st_mode)
             ? !may_be_folder
             : !S_ISREG(status.st_mode) || status.st_nlink > 1 || descriptors_find(&status) >= 0))
        channel_abandon("to remove or rename a folder, or a file that is in use", "");
    if (!S_ISDIR(status.st_mode))
        save_named(name, &status);
}

static void before_open(long folder, long path, long flags)
{
    char name[PATH_MAX];
    struct stat status;

    if (path_resolve((int)folder, (const char *)path, true, name, &status) != 0 ||
        S_ISDIR(status.st_mode) || descriptors_is_harmless(&status))
        return;
    /* Merely opening a pipe is seen at its other end. */
    if (status.st_mode && !S_ISREG(status.st_mode))
        channel_abandon("a named pipe or a device", "");
    if (status.st_mode ? flags & (O_ACCMODE | O_TRUNC) : flags & O_CREAT)
        save_named(name, &status);
}

/* A thread may wait for what comes from outside, but what has come is the parent's to take. */
static void wait_for_nothing(long file, long timeout_ms)
{
    struct timespec limit = {timeout_ms / 1000, timeout_ms % 1000 * 1000000};

    if (SYSTEM_CALL(SYS_ppoll, (long)&(struct pollfd){(int)file, POLLIN, 0}, 1,
                    timeout_ms < 0 ? 0 : (long)&limit) != 0)
        channel_abandon("input from a pipe, a socket or a device", "");
}

static void before_read(long file)
{
    struct stat status = {};

    if (!matters(file, &status) || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))
        return;
    if (!(SYSTEM_CALL(SYS_fcntl, file, F_GETFL) & O_NONBLOCK))
        wait_for_nothing(file, -1);
    channel_abandon("input from a pipe, a socket or a device", "");
}

static bool is_allowed(const struct system_call *call, pid_t parent)
{
    const long *arguments = call->arguments;

    switch (call->number) {
    case SYS_write:
    case SYS_writev:
    case SYS_pwrite64:
    case SYS_ftruncate:
        before_write(arguments[0], parent);
        return true;
    case SYS_read:
    case SYS_readv:
    case SYS_pread64:
    case SYS_accept:
    case SYS_accept4:
        before_read(arguments[0]);
        return true;
    case SYS_openat:
        before_open(arguments[0], arguments[1], arguments[2]);
        return true;
    case SYS_mkdir:
    case SYS_unlink:
        before_naming(AT_FDCWD, arguments[0], true);
        return true;
    case SYS_unlinkat:
        before_naming(arguments[0], arguments[1], !(arguments[2] & AT_REMOVEDIR));
        return true;
    case SYS_rename:
        before_naming(AT_FDCWD, arguments[0], false);
        before_naming(AT_FDCWD, arguments[1], false);
        return true;
    case SYS_mmap:
        return arguments[3] & MAP_ANONYMOUS ||
               (SYSTEM_CALL(SYS_fcntl, arguments[4], F_GETFL) & O_ACCMODE) == O_RDONLY;
    case SYS_fcntl:
        return arguments[1] == F_GETFD || arguments[1] == F_SETFD || arguments[1] == F_GETFL ||
               arguments[1] == F_DUPFD || arguments[1] == F_DUPFD_CLOEXEC;
    case SYS_ioctl:
        return arguments[1] == TCGETS || arguments[1] == TIOCGWINSZ || arguments[1] == FIOCLEX ||
               arguments[1] == TERMINAL_GET_SETTINGS;
    default:
        return false;
    }
}

bool files_answer(const struct system_call *call, pid_t parent, long *result)
{
    if (call->number == SYS_epoll_wait || call->number == SYS_epoll_pwait) {
        wait_for_nothing(call->arguments[0], (int)call->arguments[3]);
        *result = 0;
        return true;
    }
    if (!is_allowed(call, parent))
        return false;
    *result = system_call_make(call);
    if (*result == -EFAULT)
        channel_abandon("memory that it does not have", "");
    return true;
}
