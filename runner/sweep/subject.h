/* A command that is to be run many times: the user's own, or one test of a CTest suite. */
#pragma once

#include "error.h"

#include <glib.h>

/* It owns its strings. */
struct subject {
    char *test; /* NULL unless it is a CTest test */
    char **command;
    char *directory;    /* NULL for our own */
    char *input;        /* NULL for none */
    char **environment; /* all of it, with the injector and no rules */
    char **additions;   /* the NAME=VALUE in that which are the test's own */
    bool runs_alone;
};

/* `base` is the environment that the command would have without us. NULL after filling `err`. */
struct subject *subject_new(char **command, char **base, struct error *err);
void subject_free(struct subject *subject);

/* The device that it will run on, as --device takes it. Free it with g_free(). */
char *subject_device(const struct subject *subject);

/* The tests of the CTest suite in `folder`, or those of them whose names match `pattern`, as an
 * array that owns its subjects. NULL after filling `err`. */
GPtrArray *ctest_subjects(const char *folder, const char *pattern, struct error *err);
