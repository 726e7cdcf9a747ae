#include "process/input.h"

#include "process/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int LIMIT_GIB = 4;
constexpr int CHUNK_BYTES = 1 << 16;
constexpr int LOOK_INTERVAL_US = 1000;

static void write_or_exit(int file, const char *bytes, ssize_t size)
{
    for (ssize_t written; size > 0; bytes += written, size -= written) {
        written = write(file, bytes, size);
        if (written < 0)
            _exit(errno);
    }
}

static void pass_on(const char *bytes, ssize_t size, int copy)
{
    if (lseek(copy, 0, SEEK_CUR) + size > (off_t)LIMIT_GIB << 30)
        _exit(EFBIG);
    write_or_exit(copy, bytes, size);
    write_or_exit(STDOUT_FILENO, bytes, size);
}

/* A pipe's first bytes are only looked at until the program takes some. If it never does, they
 * are left for whoever reads next, such as a shell's `while read` loop around us. */
static void wait_for_a_reader(char *bytes, int copy)
{
    int ends[2], unread;
    ssize_t size = pipe(ends) == 0 ? tee(STDIN_FILENO, ends[1], PIPE_BUF, 0) : 0;

    if (size <= 0 || read(ends[0], bytes, size) != size)
        return;
    pass_on(bytes, size, copy);
    while (ioctl(STDOUT_FILENO, FIONREAD, &unread) == 0 && unread == size)
        usleep(LOOK_INTERVAL_US);
    (void)!read(STDIN_FILENO, bytes, size);
}

/* Exits with 0 or an errno value. Opening a FIFO waits for its writer, so that too is done here. */
[[noreturn]] static void feeder_run(const char *source, const char *copy_path, int sink)
{
    static char bytes[CHUNK_BYTES];

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(sink, STDOUT_FILENO);
    int opened = source ? open(source, O_RDONLY) : STDIN_FILENO;

    if (opened < 0 || dup2(opened, STDIN_FILENO) < 0)
        _exit(errno);
    closefrom(STDERR_FILENO);

    int copy = open(copy_path, O_WRONLY);

    if (copy < 0)
        _exit(errno);
    poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, -1);
    wait_for_a_reader(bytes, copy);
    for (ssize_t size; (size = read(STDIN_FILENO, bytes, sizeof bytes)) != 0;) {
        if (size > 0)
            pass_on(bytes, size, copy);
        else if (errno == EAGAIN || errno == EINTR)
            poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, -1);
        else
            _exit(errno);
    }
    _exit(0);
}

static bool start_feeder(struct input *input, const char *source, struct error *err)
{
    const char *scratch = scratch_folder(err);
    int ends[2];

    if (!scratch)
        return false;
    input->copy = g_build_filename(scratch, "input-XXXXXX", nullptr);
    if (close(g_mkstemp(input->copy)) != 0 || pipe2(ends, O_CLOEXEC) != 0)
        return error_set(err, "cannot keep the input in %s: %s", scratch, g_strerror(errno));
    input->feeder = fork();
    if (input->feeder == 0)
        feeder_run(source, input->copy, ends[1]);
    close(ends[1]);
    input->pipe = ends[0];
    snprintf(input->pipe_path, sizeof input->pipe_path, "/proc/self/fd/%d", input->pipe);
    return input->feeder > 0 || error_set(err, "cannot start a process: %s", g_strerror(errno));
}

bool input_begin_run(struct input *input, const char *source, const char **path, struct error *err)
{
    struct stat status = {};

    *path = input->copy ? input->copy : source;
    if (input->copy || (source ? stat(source, &status) : fstat(STDIN_FILENO, &status)) != 0)
        return true;
    if (!S_ISFIFO(status.st_mode) && !(source ? S_ISCHR(status.st_mode) : S_ISSOCK(status.st_mode)))
        return true;
    *path = input->pipe_path;
    return start_feeder(input, source, err);
}

bool input_end_run(struct input *input, struct error *err)
{
    int status = 0;

    if (input->feeder <= 0)
        return true;
    kill(input->feeder, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(input->feeder, &status, 0));
    close(input->pipe);
    input->feeder = 0;
    if (WIFEXITED(status) && WEXITSTATUS(status) == EFBIG)
        return error_set(err, "piped input may be %d GiB at most; name a file with --input",
                         LIMIT_GIB);
    return !WIFEXITED(status) || WEXITSTATUS(status) == 0 ||
           error_set(err, "cannot read the input and keep it in %s: %s", input->copy,
                     g_strerror(WEXITSTATUS(status)));
}

void input_clear(struct input *input)
{
    (void)input_end_run(input, &(struct error){});
    g_clear_pointer(&input->copy, g_free);
}
