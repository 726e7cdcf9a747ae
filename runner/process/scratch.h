/* A private temporary folder that is removed however this process ends, SIGKILL included. */
#pragma once

#include "error.h"

/* The folder's absolute path; the first call makes it. NULL after filling `err`. */
const char *scratch_folder(struct error *err);

/* Removes `path` and everything below it, without following links. */
void scratch_remove(const char *path);
