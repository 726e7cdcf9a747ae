/* The file of findings that a project knows of and has chosen to live with. In memory it is the
 * file's JSON array of entries: fingerprints, each with an optional "count" and "why". */
#pragma once

#include "model/model.h"

#include <jansson.h>

constexpr int ACCEPTED_VERSION = 1;
constexpr int ACCEPTED_FILE_LIMIT_MIB = 64;

/* These return the entries, or NULL after filling `err`. A blank file has none. */
json_t *accepted_parse(const char *text, struct error *err);
json_t *accepted_load(const char *path, struct error *err);

/* Sets or clears `accepted` in every finding. Returns how many entries matched none. */
unsigned accepted_mark(const json_t *entries, struct sweep *sweep);

/* Returns entries for all the findings of `sweep`. Those of `earlier`, which may be NULL, give
 * their "why", and are kept if `sweep` covers only part of the program. */
json_t *accepted_collect(const struct sweep *sweep, const json_t *earlier);

void accepted_write(GString *out, json_t *entries);
