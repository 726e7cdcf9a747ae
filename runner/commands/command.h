/* What a sub-command of gpufault is. commands/NAME_command.c defines `NAME_command`. */
#pragma once

#include "error.h"

#include <glib.h>

struct command {
    const char *name;
    const char *operands;    /* for the usage line, such as "-- COMMAND..." */
    const char *summary;     /* one line, for the list of commands */
    const char *description; /* shown after the flags in --help */

    /* Adds the command's flags to `flags`. May be NULL. */
    void (*add_flags)(GOptionContext *flags);

    /* Flags end at the first operand, because the rest is another program's command line. */
    bool runs_a_program;

    /* Returns the exit status, or -1 after filling `err`. `operands` ends with NULL. */
    int (*run)(char **operands, struct error *err);
};
