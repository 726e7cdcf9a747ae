/* Reads a fault log. */
#pragma once

#include "error.h"

#include <glib.h>
#include <stdint.h>
#include <stdio.h>

/* Strings are interned. */
struct logged_fault {
    const char *function, *error_name;
    int error;
    const char *selector, *tail; /* its rule is selector:number, and then tail */
    uint64_t number;
    const char *process, *origin;
    int pid;
    uint64_t site;
    GPtrArray *stack; /* borrowed; NULL until someone fills it */
};

/* Visits the lines in order. Stops at one that is bad or that `visit` refuses, and says which. */
bool fault_log_read(FILE *log, const char *name,
                    bool (*visit)(const struct logged_fault *, void *data, struct error *),
                    void *data, struct error *err);
