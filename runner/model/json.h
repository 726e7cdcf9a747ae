/* The model as JSON. Keys that a reader does not know are passed over. */
#pragma once

#include "model/model.h"

#include <jansson.h>
#include <stdio.h>

constexpr int MODEL_SCHEMA = 2;
constexpr int MODEL_FILE_LIMIT_MIB = 1024;

/* A JSON string of any bytes: what is not UTF-8 becomes U+FFFD. */
json_t *json_text(const char *bytes);

/* Writes one object: the schema, the members of `extra`, then those of `sweep`. Each trial and site
 * is made, written on a line of its own, and dropped. The caller checks `stream` for errors. */
void sweep_write_json(FILE *stream, const struct sweep *sweep, json_t *extra);

/* These return NULL after filling `err`. */
struct sweep *sweep_from_json(const json_t *json, struct error *err);
struct sweep *sweep_load(const char *path, struct error *err);
