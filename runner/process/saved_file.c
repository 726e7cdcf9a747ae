#include "process/saved_file.h"

#include "file_store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <unistd.h>

static const double CLOCK_TICK_S = 0.02;

static double seconds_of(struct timespec time)
{
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static char *state_path(const char *store, uint64_t key)
{
    return g_strdup_printf("%s/" FILE_STATE_FORMAT, store, key);
}

struct saved_file *saved_file_read(const char *store, uint64_t key)
{
    g_autofree char *name = state_path(store, key);
    int source = open(name, O_RDONLY | O_CLOEXEC);
    struct file_state state;
    char path[PATH_MAX] = "";
    struct stat copy = {};
    bool is_whole = source >= 0 && fstat(source, &copy) == 0 &&
                    read(source, &state, sizeof state) == sizeof state &&
                    state.path_bytes < sizeof path &&
                    read(source, path, state.path_bytes) == state.path_bytes;

    close(source);
    if (!is_whole || file_store_key(path) != key)
        return nullptr;
    struct saved_file file = {g_strdup(path), g_steal_pointer(&name), state.status, state.status,
                              .key = key};

    /* A write in the same tick of the clock as the last one would not show in the file's times. */
    if (S_ISREG(file.saved.st_mode) &&
        seconds_of(copy.st_mtim) - seconds_of(file.saved.st_ctim) < CLOCK_TICK_S)
        file.intact.st_size = -1;
    return g_memdup2(&file, sizeof file);
}

void saved_file_free(struct saved_file *file)
{
    g_free(file->path);
    g_free(file->state);
    g_free(file);
}

/* If a run has put a link in a folder's place, the path now leads to somebody else's file. */
static bool leads_elsewhere(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    char real[PATH_MAX];

    return !realpath(folder, real) || !g_str_equal(folder, real);
}

static void look_at(const char *path, struct stat *status)
{
    if (file_path_is_descriptor(path) ? stat(path, status) != 0
                                      : lstat(path, status) != 0 || leads_elsewhere(path))
        *status = (struct stat){};
}

static bool copy_rest(int to, int from)
{
    ssize_t sent;

    while ((sent = sendfile(to, from, nullptr, INT_MAX / 2)) > 0)
        continue;
    return sent == 0;
}

bool saved_file_write(const char *store, const char *path)
{
    g_autofree char *name = state_path(store, file_store_key(path));
    g_autofree char *target = g_file_read_link(path, nullptr);
    struct file_state state = {.path_bytes = strlen(path)};

    look_at(path, &state.status);

    int to = open(name, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    int from = S_ISREG(state.status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    bool is_saved = write(to, &state, sizeof state) == sizeof state &&
                    dprintf(to, "%s%s", path, target ? target : "") > 0 &&
                    (!S_ISREG(state.status.st_mode) || copy_rest(to, from));

    close(to);
    close(from);
    return is_saved;
}

static bool is_same_time(struct timespec one, struct timespec other)
{
    return one.tv_sec == other.tv_sec && one.tv_nsec == other.tv_nsec;
}

bool saved_file_has_changed(const struct saved_file *file, struct stat *status)
{
    const struct stat *intact = &file->intact;

    look_at(file->path, status);
    return status->st_mode != intact->st_mode || status->st_ino != intact->st_ino ||
           status->st_size != intact->st_size || !is_same_time(status->st_mtim, intact->st_mtim) ||
           !is_same_time(status->st_ctim, intact->st_ctim);
}

/* Opens the state at its contents. */
static int open_contents(const struct saved_file *file)
{
    int state = open(file->state, O_RDONLY | O_CLOEXEC);

    if (state >= 0)
        lseek(state, (off_t)(sizeof(struct file_state) + strlen(file->path)), SEEK_SET);
    return state;
}

static bool write_contents(const struct saved_file *file)
{
    int from = open_contents(file);
    int to = from < 0 ? -1 : open(file->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    bool is_written = to >= 0 && copy_rest(to, from);
    int failure = errno;

    close(from);
    if (to >= 0 && close(to) != 0)
        return false;
    errno = failure;
    return is_written;
}

static bool write_link(const struct saved_file *file)
{
    char target[PATH_MAX] = "";
    int from = open_contents(file);
    ssize_t size = read(from, target, sizeof target - 1);

    close(from);
    return size > 0 && symlink(target, file->path) == 0;
}

/* The steps. Each is taken for all files before the next, and is given the file's present status.
 */

static bool make_writable(struct saved_file *file, const struct stat *now)
{
    if (S_ISDIR(now->st_mode) || (S_ISREG(now->st_mode) && now->st_ino == file->intact.st_ino))
        chmod(file->path, now->st_mode | (S_ISDIR(now->st_mode) ? S_IRWXU : S_IWUSR));
    return true;
}

/* The same file is rewritten in place, which keeps its other names and whoever has it open. A
 * folder that holds something that no run made stays. */
static bool clear_place(struct saved_file *file, const struct stat *now)
{
    mode_t mode = file->saved.st_mode;
    bool stays = S_ISDIR(now->st_mode)
                     ? S_ISDIR(mode)
                     : S_ISREG(now->st_mode) && S_ISREG(mode) && now->st_ino == file->intact.st_ino;

    return !now->st_mode || stays || remove(file->path) == 0 || (!mode && errno == ENOTEMPTY);
}

static bool make_folder(struct saved_file *file, const struct stat *now)
{
    return !S_ISDIR(file->saved.st_mode) || now->st_mode || mkdir(file->path, 0700) == 0;
}

static bool make_contents(struct saved_file *file, const struct stat *)
{
    if (S_ISLNK(file->saved.st_mode))
        return write_link(file);
    return !S_ISREG(file->saved.st_mode) || write_contents(file);
}

/* Only its owner may do any of this, and only its owner can have changed them. */
static bool set_attributes(struct saved_file *file, const struct stat *now)
{
    const struct stat *saved = &file->saved;
    int flags = S_ISLNK(saved->st_mode) ? AT_SYMLINK_NOFOLLOW : 0;

    if (saved->st_mode) {
        if (now->st_uid != saved->st_uid || now->st_gid != saved->st_gid)
            (void)!fchownat(AT_FDCWD, file->path, saved->st_uid, saved->st_gid, flags);
        if (!S_ISLNK(saved->st_mode))
            chmod(file->path, saved->st_mode);
        utimensat(AT_FDCWD, file->path, (struct timespec[]){saved->st_atim, saved->st_mtim}, flags);
        look_at(file->path, &file->intact);
    }
    return true;
}

static int outer_first(const void *left, const void *right)
{
    return strcmp((*(struct saved_file *const *)left)->path,
                  (*(struct saved_file *const *)right)->path);
}

static int inner_first(const void *left, const void *right)
{
    return outer_first(right, left);
}

/* Of two names for one file, the one that was saved first has the contents to keep. */
static int newest_first(const void *left, const void *right)
{
    return (int)(*(struct saved_file *const *)right)->order -
           (int)(*(struct saved_file *const *)left)->order;
}

const struct saved_file *saved_files_put_back(GPtrArray *files)
{
    static const struct {
        GCompareFunc order;
        bool (*take)(struct saved_file *file, const struct stat *now);
    } steps[] = {{outer_first, make_writable},
                 {inner_first, clear_place},
                 {outer_first, make_folder},
                 {newest_first, make_contents},
                 {inner_first, set_attributes}};
    g_autoptr(GHashTable) failed = g_hash_table_new(nullptr, nullptr);
    const struct saved_file *example = nullptr;
    int failure = 0;
    struct stat now;

    for (unsigned index = files->len; index-- > 0;)
        if (!saved_file_has_changed(files->pdata[index], &now))
            g_ptr_array_remove_index_fast(files, index);
    for (size_t step = 0; step < G_N_ELEMENTS(steps); step++) {
        g_ptr_array_sort(files, steps[step].order);
        for (unsigned index = 0; index < files->len; index++) {
            struct saved_file *file = files->pdata[index];

            look_at(file->path, &now);
            if (g_hash_table_contains(failed, file) || steps[step].take(file, &now))
                continue;
            failure = errno;
            example = file;
            g_hash_table_add(failed, file);
        }
    }
    errno = failure;
    return example;
}
