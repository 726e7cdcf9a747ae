#include "process/channels.h"

#include <errno.h>
#include <fcntl.h>
#include <pty.h>
#include <string.h>
#include <unistd.h>

static bool pipe_open(int *ours, int *theirs)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    *ours = ends[0];
    *theirs = ends[1];
    return true;
}

/* The C library flushes each line to a terminal, where it would lose a pipe's buffer in abort(). */
static bool terminal_open(int *ours, int *theirs)
{
    const struct winsize size = {.ws_row = 50, .ws_col = 200};
    struct termios raw;

    if (openpty(ours, theirs, nullptr, nullptr, &size) != 0)
        return false;
    tcgetattr(*theirs, &raw);
    cfmakeraw(&raw);
    tcsetattr(*theirs, TCSANOW, &raw);
    fcntl(*ours, F_SETFD, FD_CLOEXEC);
    fcntl(*theirs, F_SETFD, FD_CLOEXEC);
    return true;
}

bool channels_open(const char *input, int ours[CHANNEL_COUNT], struct reaper_descriptors *theirs,
                   struct error *err)
{
    const char *path = input ? input : "/dev/null";

    *theirs = (struct reaper_descriptors){open(path, O_RDONLY | O_CLOEXEC), -1, -1, -1};
    if (theirs->in < 0)
        return error_set(err, "cannot read %s: %s", path, strerror(errno));
    ours[CHANNEL_OUT] = ours[CHANNEL_ERR] = ours[CHANNEL_NEWS] = -1;
    if (terminal_open(&ours[CHANNEL_OUT], &theirs->out) &&
        pipe_open(&ours[CHANNEL_ERR], &theirs->err) &&
        pipe_open(&ours[CHANNEL_NEWS], &theirs->news)) {
        fcntl(ours[CHANNEL_OUT], F_SETFL, O_NONBLOCK);
        fcntl(ours[CHANNEL_ERR], F_SETFL, O_NONBLOCK);
        return true;
    }
    error_set(err, "cannot open a terminal or a pipe: %s; mount /dev/pts, or try a smaller -j",
              strerror(errno));
    channels_close_ours(ours);
    channels_close_theirs(theirs);
    return false;
}

void channels_close_ours(const int ours[CHANNEL_COUNT])
{
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        close(ours[channel]);
}

void channels_close_theirs(const struct reaper_descriptors *theirs)
{
    close(theirs->in);
    close(theirs->out);
    close(theirs->err);
    close(theirs->news);
}
