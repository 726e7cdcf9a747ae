#include "fork/descriptors.h"

#include "arch/system_call.h"
#include "fork/channel.h"
#include "fork/kernel.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

constexpr int MAX_FILES = 4096;
constexpr int MEMORY_DEVICES = 1; /* the major number of /dev/null, /dev/zero and /dev/urandom */

/* For the standard output and error. The engine gives its streams to the session's leader. */
static struct {
    char engine_path[32];
    struct stat engine, inherited;
} streams[2];

static struct {
    int descriptor;
    dev_t device;
    ino_t inode;
    off_t offset;
} files[MAX_FILES];
static unsigned file_count;

void descriptors_start(void)
{
    for (int index = 0; index < 2; index++) {
        snprintf(streams[index].engine_path, sizeof streams[index].engine_path, "/proc/%d/fd/%d",
                 getsid(0), STDOUT_FILENO + index);
        if (getsid(0) != getpid())
            stat(streams[index].engine_path, &streams[index].engine);
        fstat(STDOUT_FILENO + index, &streams[index].inherited);
    }
}

static bool is_same(const struct stat *one, const struct stat *other)
{
    return one->st_ino == other->st_ino && one->st_dev == other->st_dev;
}

bool descriptors_is_harmless(const struct stat *status)
{
    return is_same(status, &streams[0].engine) || is_same(status, &streams[1].engine) ||
           (S_ISCHR(status->st_mode) && major(status->st_rdev) == MEMORY_DEVICES);
}

static bool note(int descriptor, int own)
{
    struct stat status;

    if (descriptor == own || fstat(descriptor, &status) != 0 ||
        !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
        return true;
    if (file_count == MAX_FILES)
        return false;
    files[file_count++] =
        (typeof(*files)){descriptor, status.st_dev, status.st_ino, lseek(descriptor, 0, SEEK_CUR)};
    return true;
}

bool descriptors_note(void)
{
    file_count = 0;
    return kernel_each_number("/proc/thread-self/fd", note);
}

void descriptors_rewind(void)
{
    for (unsigned index = 0; index < file_count; index++)
        lseek(files[index].descriptor, files[index].offset, SEEK_SET);
}

int descriptors_find(const struct stat *status)
{
    for (unsigned index = 0; index < file_count; index++)
        if (files[index].inode == status->st_ino && files[index].device == status->st_dev)
            return files[index].descriptor;
    return -1;
}

void descriptors_take_output(void)
{
    for (int index = 0; index < 2; index++) {
        const struct stat *inherited = &streams[index].inherited;
        struct stat now;

        if (!(S_ISFIFO(inherited->st_mode) || S_ISSOCK(inherited->st_mode)) ||
            descriptors_is_harmless(inherited) || !streams[index].engine.st_ino ||
            fstat(STDOUT_FILENO + index, &now) != 0 || !is_same(&now, inherited))
            continue;

        long stream = SYSTEM_CALL(SYS_openat, AT_FDCWD, (long)streams[index].engine_path,
                                  O_WRONLY | O_NOCTTY);

        if (dup2((int)stream, STDOUT_FILENO + index) < 0)
            channel_abandon("the engine's own output", "");
        close((int)stream);
    }
}
