#include "process/scratch.h"

#include "process/store.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int OPEN_FOLDERS = 32;

#define STORE_PREFIX "files-"

static char *folder;
static pid_t owner, remover;

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *position)
{
    if (position->level > 0)
        remove(path);
    return 0;
}

void scratch_empty(const char *path)
{
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

void scratch_remove(const char *path)
{
    scratch_empty(path);
    rmdir(path);
}

/* The folder stays if it holds the only copy of one of the user's files. */
static void put_back_and_remove(void)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, nullptr);
    bool is_needed = false;
    struct error err;

    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        if (!g_str_has_prefix(name, STORE_PREFIX))
            continue;

        g_autofree char *path = g_build_filename(folder, name, nullptr);
        struct store *store = store_new(path);

        is_needed |= !store_put_back(store, STORE_ALL_RUNS, &err);
        store_free(store);
    }
    if (!is_needed)
        scratch_remove(folder);
}

static void remove_at_exit(void)
{
    if (getpid() != owner)
        return;
    put_back_and_remove();
    if (remover > 0 && kill(remover, SIGKILL) == 0)
        waitpid(remover, nullptr, 0);
}

/* Removes the folder once `lifeline` has no writer: when we and every reaper of ours have gone. */
[[noreturn]] static void remover_run(int lifeline)
{
    sigset_t all;
    char byte;

    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, nullptr);
    setsid();
    dup2(lifeline, STDIN_FILENO);
    closefrom(STDOUT_FILENO);
    if (read(STDIN_FILENO, &byte, 1) == 0)
        put_back_and_remove();
    _exit(EXIT_SUCCESS);
}

static bool remover_start(void)
{
    int lifeline[2];

    if (pipe2(lifeline, O_CLOEXEC) != 0)
        return false;
    remover = fork();
    if (remover == 0)
        remover_run(lifeline[0]);
    close(lifeline[0]);
    return remover > 0;
}

const char *scratch_folder(struct error *err)
{
    if (folder)
        return folder;

    char real[PATH_MAX];
    const char *parent = realpath(g_get_tmp_dir(), real) ? real : g_get_tmp_dir();
    g_autofree char *path = g_build_filename(parent, "gpufault-XXXXXX", nullptr);

    if (!mkdtemp(path)) {
        error_set(err, "cannot make a temporary folder in %s: %s; set TMPDIR to another place",
                  parent, strerror(errno));
        return nullptr;
    }
    folder = g_steal_pointer(&path);
    owner = getpid();
    atexit(remove_at_exit);
    if (!remover_start()) {
        error_set(err, "cannot start a process: %s", strerror(errno));
        return nullptr;
    }
    return folder;
}

char *scratch_make_store(struct error *err)
{
    if (!scratch_folder(err))
        return nullptr;

    g_autofree char *path = g_build_filename(folder, STORE_PREFIX "XXXXXX", nullptr);

    if (mkdtemp(path))
        return g_steal_pointer(&path);
    error_set(err, "cannot make a folder in %s: %s", folder, strerror(errno));
    return nullptr;
}
