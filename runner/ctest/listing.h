/* A folder from which CTest runs a project's suite with each test offered to this process, and the
 * list of those tests. */
#pragma once

#include "error.h"

#include <glib.h>
#include <jansson.h>

struct listing {
    char *folder;
    char *config;   /* for `ctest -C`; "" for none */
    json_t *tests;  /* by name: those that will be offered, as `ctest --show-only` describes them */
    char **command; /* that runs them */
};

struct listing_options {
    const char *build;
    const char *pattern; /* may be NULL */
    const char *config;  /* NULL for the first that has been built */
    const char *hook;    /* the path of gpufaultCTest.cmake */
    char **environment;
};

/* Release `listing` with listing_clear(), whether this fails or not. */
[[nodiscard]] bool listing_make(struct listing *listing, const struct listing_options *options,
                                struct error *err);
void listing_clear(struct listing *listing);
