#include "report/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool destination_is_stdout(const char *path)
{
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

/* Renaming a new file over one of these would destroy it. */
static bool is_stream(const char *path)
{
    struct stat status;

    return strcmp(path, "/dev/stderr") == 0 ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

/* Follows links, so that it is their target that is replaced. */
static char *resolved(const char *path)
{
    g_autofree char *whole = realpath(path, nullptr);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *real_folder = realpath(folder, nullptr);
    g_autofree char *name = g_path_get_basename(path);

    return whole ? g_steal_pointer(&whole)
                 : g_build_filename(real_folder ? real_folder : folder, name, nullptr);
}

static bool refuse(const char *path, int number, struct error *err)
{
    return error_set(err, "cannot write %s: %s", path, strerror(number));
}

bool destination_check(const char *path, struct error *err)
{
    if (destination_is_stdout(path))
        return true;
    if (*path == '\0')
        return error_set(err, "a report's file name is empty");
    if (g_file_test(path, G_FILE_TEST_IS_DIR) || g_str_has_suffix(path, "/"))
        return refuse(path, EISDIR, err);
    if (access(path, W_OK) != 0 && errno != ENOENT)
        return refuse(path, errno, err);
    if (is_stream(path))
        return true;

    g_autofree char *target = resolved(path);
    g_autofree char *probe = g_strconcat(target, ".XXXXXX", nullptr);
    int fd = mkstemp(probe);

    if (fd < 0)
        return refuse(path, errno, err);
    unlink(probe);
    close(fd);
    return true;
}

/* Closes `stream`. Sets errno if anything that was written to it is lost. */
static bool stream_finish(FILE *stream, bool is_file)
{
    bool written =
        fflush(stream) == 0 && !ferror(stream) && (!is_file || fsync(fileno(stream)) == 0);
    int number = errno;

    if (stream != stdout)
        fclose(stream);
    errno = number;
    return written;
}

bool destination_write(const char *path, void (*write)(FILE *stream, const void *data),
                       const void *data, struct error *err)
{
    if (destination_is_stdout(path) || is_stream(path)) {
        FILE *stream = destination_is_stdout(path) ? stdout : fopen(path, "ae");

        if (stream)
            write(stream, data);
        return (stream && stream_finish(stream, false)) || refuse(path, errno, err);
    }

    g_autofree char *target = resolved(path);
    g_autofree char *staged = g_strconcat(target, ".XXXXXX", nullptr);
    int fd = g_mkstemp_full(staged, O_WRONLY | O_CLOEXEC, DEFFILEMODE);
    struct stat earlier;

    if (fd < 0)
        return refuse(path, errno, err);
    if (stat(target, &earlier) == 0)
        fchmod(fd, earlier.st_mode & ACCESSPERMS);

    FILE *stream = fdopen(fd, "w");

    write(stream, data);
    if (stream_finish(stream, true) && rename(staged, target) == 0)
        return true;
    refuse(path, errno, err);
    unlink(staged);
    return false;
}

bool destination_same(const char *left, const char *right)
{
    if (destination_is_stdout(left) || destination_is_stdout(right))
        return destination_is_stdout(left) && destination_is_stdout(right);

    g_autofree char *left_target = resolved(left);
    g_autofree char *right_target = resolved(right);

    return !is_stream(left) && strcmp(left_target, right_target) == 0;
}
