/* The process that stands between gpufault and one child. It adopts the child's orphans, so the
 * whole tree stays below it whatever the child does, and it ends only when that tree is gone.
 * SIGTERM, which it also gets when gpufault dies, makes it kill the tree. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

struct reaper_command {
    char **command, **environment;
    const char *directory;
};

/* Written to the `news` descriptor twice: when the command has started, and at the end. */
struct reaper_news {
    pid_t pid;
    int start_errno; /* if not 0, the command did not start */
    bool bad_directory;
    int wait_status;
    int64_t ended_us; /* on the monotonic clock */
    bool killed;
};

struct reaper_descriptors {
    int in, out, err, news;
};

/* Returns the reaper's id, or -1 with errno set. */
pid_t reaper_start(const struct reaper_command *options, const struct reaper_descriptors *fds);
