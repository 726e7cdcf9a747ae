/* A private temporary folder that is removed however this process ends, SIGKILL included. */
#pragma once

#include "error.h"

/* The folder's absolute path; the first call makes it. NULL after filling `err`. */
const char *scratch_folder(struct error *err);

/* Makes a folder in it for a store (see store.h). If that is still there when this process ends,
 * its files are put back. Free the path with g_free(). NULL after filling `err`. */
char *scratch_make_store(struct error *err);

/* Removes everything below the folder `path`, without following links. */
void scratch_empty(const char *path);

/* And then the folder itself. */
void scratch_remove(const char *path);
