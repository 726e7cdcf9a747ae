#include "files/path.h"

#include "arch/system_call.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>

constexpr int LINK_LIMIT = 40; /* as in the kernel */

static long open_place(long folder, const char *path, long flags)
{
    return SYSTEM_CALL(SYS_openat, folder, (long)path, O_PATH | O_CLOEXEC | flags);
}

static long read_link(long folder, const char *path, char target[PATH_MAX])
{
    long length = SYSTEM_CALL(SYS_readlinkat, folder, (long)path, (long)target, PATH_MAX - 1);

    if (length >= 0)
        target[length] = '\0';
    return length;
}

/* Closes `place`. */
static int name_place(long place, const char *last, char name[PATH_MAX])
{
    char link[40];

    snprintf(link, sizeof link, "/proc/thread-self/fd/%d", (int)place);

    long length = read_link(AT_FDCWD, link, name);

    SYSTEM_CALL(SYS_close, place);
    if (length < 0)
        return -ENOSYS; /* no /proc, which must not pass for a missing file */
    if (last && snprintf(name + length, PATH_MAX - length, "%s%s", length > 1 ? "/" : "", last) >=
                    PATH_MAX - length)
        return -ENAMETOOLONG;
    return 0;
}

/* Cuts `path` before its last part, returns that part, and opens what is left. */
static char *open_folder_of(long folder, char *path, long *place)
{
    for (size_t length = strlen(path); length > 1 && path[length - 1] == '/';)
        path[--length] = '\0';

    char *slash = strrchr(path, '/');

    if (slash)
        *slash = '\0';
    *place = open_place(folder, !slash ? "." : slash == path ? "/" : path, O_DIRECTORY);
    return slash ? slash + 1 : path;
}

/* A file may be created through a link that leads nowhere yet. */
static int name_missing(long folder, const char *path, bool follows_link, char name[PATH_MAX])
{
    char rest[PATH_MAX];

    snprintf(rest, sizeof rest, "%s", path);
    for (int links = 0;; links++) {
        long place;
        const char *last = open_folder_of(folder, rest, &place);

        if (links > 0)
            SYSTEM_CALL(SYS_close, folder);
        if (place < 0)
            return (int)place;
        if (!follows_link || links == LINK_LIMIT || read_link(place, last, name) < 0)
            return name_place(place, last, name);
        snprintf(rest, sizeof rest, "%s", name);
        folder = place;
    }
}

int path_resolve(int folder, const char *path, bool follows_link, char name[PATH_MAX],
                 struct stat *status)
{
    long place = open_place(folder, path, follows_link ? 0 : O_NOFOLLOW);

    *status = (struct stat){};
    if (place == -ENOENT && *path)
        return name_missing(folder, path, follows_link, name);
    if (place < 0)
        return (int)place;
    SYSTEM_CALL(SYS_fstat, place, (long)status);
    return name_place(place, nullptr, name);
}
