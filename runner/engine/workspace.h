/* What the runs of one command have in common, and must each find as the first did: the user's
 * files and the input. */
#pragma once

#include "error.h"
#include "process/input.h"
#include "process/store.h"

/* Start with all zeros. */
struct workspace {
    char *folder; /* of the store; NULL before the first run */
    struct store *store;
    char *setting;          /* of FILE_STORE_VARIABLE */
    char *first_run_folder; /* a store of what the first run left, if that is to stay */
    struct input input;
};

/* Before each run. `directory` is the command's, or NULL for our own. */
[[nodiscard]] bool workspace_open(struct workspace *workspace, char **environment,
                                  const char *directory, struct error *err);

/* Whether runs must be made one at a time. It can become true with any run. */
bool workspace_is_shared(struct workspace *workspace);

/* The files that the run with the recordings in `run` has written so far, for `struct outcome`.
 * `trial` is the store of a trial that was forked from it, or NULL. */
GHashTable *workspace_read(struct workspace *workspace, const char *run, struct store *trial);

/* Has workspace_close() leave the files as they are now. Only the first call counts. */
[[nodiscard]] bool workspace_keep_present(struct workspace *workspace, struct error *err);

/* After a run: puts back what it changed, or what any has if `run` is NULL. Fails also if a run
 * could not save a file. */
[[nodiscard]] bool workspace_reset(struct workspace *workspace, const char *run, struct error *err);

/* After the last run. */
void workspace_close(struct workspace *workspace);
