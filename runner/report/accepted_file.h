/* The file of findings that a project knows of and has chosen to live with. In memory it is the
 * file's JSON array of entries: fingerprints, each with an optional "count" and "why", and with the
 * "version" of the file that it came from if that is an earlier one. */
#pragma once

#include "error.h"

#include <glib.h>
#include <jansson.h>

constexpr int ACCEPTED_VERSION = 2;
constexpr int ACCEPTED_FILE_LIMIT_MIB = 64;

/* Returns the entries, or NULL after filling `err`. A blank file has none. */
json_t *accepted_load(const char *path, struct error *err);

void accepted_write(GString *out, json_t *entries);
