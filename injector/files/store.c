#include "files/store.h"

#include "arch/system_call.h"
#include "base/process.h"
#include "file_store.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/syscall.h>

static char *store;
static const char *left_alone; /* folders, each after a line end */
static const char *trial_store;
static uint64_t run_key;

bool store_start(const char *run)
{
    const char *setting = secure_getenv(FILE_STORE_VARIABLE);

    left_alone = setting ? strdup(setting) : nullptr;
    if (!left_alone)
        return false;
    store = strndup(setting, strcspn(setting, "\n"));
    run_key = file_store_key(run);
    return store != nullptr;
}

static bool has_suffix(const char *name, const char *suffix)
{
    const char *dot = strrchr(name, '.');

    return dot && strcmp(dot, suffix) == 0;
}

bool store_keeps(const char *name)
{
    if (!store || *name != '/' || has_suffix(name, ".gcda") || has_suffix(name, ".profraw"))
        return false;
    for (const char *folder = left_alone; (folder = strchr(folder, '\n'));) {
        size_t length = strcspn(++folder, "\n");

        if (strncmp(name, folder, length) == 0 && (name[length] == '/' || !name[length]))
            return false;
    }
    return true;
}

static long open_at(long folder, const char *name, long flags)
{
    return SYSTEM_CALL(SYS_openat, folder, (long)name, flags | O_CLOEXEC, 0600);
}

static long write_whole(long file, const void *bytes, long size)
{
    long written = SYSTEM_CALL(SYS_write, file, (long)bytes, size);

    return written == size ? 0 : written < 0 ? written : -ENOSPC;
}

static long copy_contents(long to, const char *name)
{
    long from = open_at(AT_FDCWD, name, O_RDONLY), sent = from;

    while (from >= 0 && (sent = SYSTEM_CALL(SYS_sendfile, to, from, 0, INT_MAX / 2)) > 0)
        continue;
    SYSTEM_CALL(SYS_close, from);
    return sent;
}

static long copy_link(long to, const char *name)
{
    char target[PATH_MAX];
    long length = SYSTEM_CALL(SYS_readlinkat, AT_FDCWD, (long)name, (long)target, sizeof target);

    return length < 0 ? length : write_whole(to, target, length);
}

static long save_state(long folder, const char *name, const struct stat *status)
{
    struct file_state state = {*status, strlen(name)};
    char key[24];

    snprintf(key, sizeof key, FILE_STATE_FORMAT, file_store_key(name));
    if (SYSTEM_CALL(SYS_faccessat, folder, (long)key, F_OK) == 0)
        return 0;

    long file = open_at(folder, "unfinished", O_WRONLY | O_CREAT | O_TRUNC);
    long result = file < 0 ? file : write_whole(file, &state, sizeof state);

    if (result == 0)
        result = write_whole(file, name, state.path_bytes);
    if (result == 0 && S_ISREG(status->st_mode))
        result = copy_contents(file, name);
    if (result == 0 && S_ISLNK(status->st_mode))
        result = copy_link(file, name);
    SYSTEM_CALL(SYS_close, file);
    return result ? result
                  : SYSTEM_CALL(SYS_renameat, folder, (long)"unfinished", folder, (long)key);
}

static long note_in(const char *path, const char *name, const struct stat *status)
{
    struct file_change change = {file_store_key(name), run_key, trial_store != nullptr};
    long folder = open_at(AT_FDCWD, path, O_PATH);
    long journal =
        folder < 0 ? folder : open_at(folder, FILE_STORE_JOURNAL, O_WRONLY | O_APPEND | O_CREAT);
    long result = journal < 0 ? journal : SYSTEM_CALL(SYS_flock, journal, LOCK_EX);

    if (result == 0)
        result = save_state(folder, name, status);
    if (result == 0)
        result = write_whole(journal, &change, sizeof change);
    /* Closing would not release the lock if another thread had forked meanwhile. */
    SYSTEM_CALL(SYS_flock, journal, LOCK_UN);
    SYSTEM_CALL(SYS_close, journal);
    SYSTEM_CALL(SYS_close, folder);
    return result;
}

int store_note(const char *name, const struct stat *status)
{
    uint64_t all = UINT64_MAX, earlier;
    long result = 0;

    /* A handler that wrote a file would wait for the lock that this thread holds. */
    SYSTEM_CALL(SYS_rt_sigprocmask, SIG_SETMASK, (long)&all, (long)&earlier, sizeof all);
    if (!file_path_is_descriptor(name))
        result = note_in(store, name, status);
    if (result == 0 && trial_store) {
        SYSTEM_CALL(SYS_mkdirat, AT_FDCWD, (long)trial_store, 0700);
        result = note_in(trial_store, name, status);
    }
    SYSTEM_CALL(SYS_rt_sigprocmask, SIG_SETMASK, (long)&earlier, 0, sizeof all);
    return (int)result;
}

void store_fail(const char *name, int failure)
{
    struct error err;

    SYSTEM_CALL(SYS_mkdirat, open_at(AT_FDCWD, store, O_PATH), (long)FILE_STORE_FAILED, 0700);
    error_set(&err, "cannot keep a copy of %.800s, which the program was about to change: %s", name,
              strerror(-failure));
    process_fail(&err);
}

void store_begin_trial(const char *folder)
{
    trial_store = folder;
}
