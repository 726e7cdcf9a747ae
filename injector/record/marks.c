#include "record/marks.h"

#include "record/file.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The command gives them to the leader of the run's session. */
static struct stat own_streams[STDERR_FILENO + 1];

void marks_start(void)
{
    char path[64];

    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)getsid(0), stream);
        if (getsid(0) == getpid() || stat(path, &own_streams[stream]) != 0)
            own_streams[stream] = (struct stat){};
    }
}

static bool is_own(int stream)
{
    struct stat now;

    if (fstat(stream, &now) != 0)
        return false;
    for (int own = STDOUT_FILENO; own <= STDERR_FILENO; own++)
        if (now.st_dev == own_streams[own].st_dev && now.st_ino == own_streams[own].st_ino)
            return true;
    return false;
}

void marks_write(const char *mark)
{
    recording_is_growing = true;
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
        if (is_own(stream))
            (void)!write(stream, mark, strlen(mark));
    recording_is_growing = false;
}
