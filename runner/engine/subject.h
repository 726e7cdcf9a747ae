/* A command that is to be run many times: the user's own, or one test of a CTest suite. */
#pragma once

#include "ctest/criteria.h"
#include "engine/workspace.h"
#include "error.h"
#include "process/launch.h"

#include <glib.h>

/* It owns what it points to. */
struct subject {
    char *test; /* NULL unless it is a CTest test */
    char **command;
    char *directory;           /* NULL for our own */
    char *input;               /* NULL for none */
    char **environment;        /* all of it, with the injector and no rules */
    char *suite, *config;      /* of a test: CTest's build folder, and its configuration or NULL */
    struct criteria *criteria; /* of a test */
    bool runs_alone;
    struct workspace *workspace;
    char *check; /* a shell command that judges each run that exits 0; NULL for none */
};

/* `base` is the environment that the command would have without us. NULL after filling `err`. */
struct subject *subject_new(const struct launch_options *launch, char **command, char **base,
                            struct error *err);
void subject_free(struct subject *subject);

/* The device that it will run on, as --device takes it. Free it with g_free(). */
char *subject_device(const struct subject *subject);
