/* The model as JSON. Keys that a reader does not know are passed over. */
#pragma once

#include "model/model.h"

#include <jansson.h>

constexpr int MODEL_SCHEMA = 1;
constexpr int MODEL_FILE_LIMIT_MIB = 1024;

/* A JSON string of any bytes: what is not UTF-8 becomes U+FFFD. */
json_t *json_text(const char *bytes);

json_t *sweep_to_json(const struct sweep *sweep);

/* These return NULL after filling `err`. */
struct sweep *sweep_from_json(const json_t *json, struct error *err);
struct sweep *sweep_load(const char *path, struct error *err);
