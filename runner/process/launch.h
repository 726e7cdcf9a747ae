/* The flags and environment shared by every command that starts a program under the injector. */
#pragma once

#include "error.h"

#include <glib.h>

/* As the user typed them; NULL where the environment decides. */
struct launch_options {
    char *device, *memory, *kernels;
    char *check; /* --check, which only sweeps and chaos runs have */
};

/* Adds --device, --memory and --kernels to `flags`. */
void launch_add_flags(GOptionContext *flags, struct launch_options *options);

/* Returns a copy of `base` in which the injector is preloaded and those flags are in force, or
 * NULL after filling `err`. Free it with g_strfreev(). */
char **launch_environment(const struct launch_options *options, char **base, struct error *err);

/* The folder that holds the injector. Free it with g_free(). */
char *launch_library_folder(void);
