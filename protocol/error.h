/* What failed and what to do about it. Filled where it happens, printed once at the top. */
#pragma once

#include <gpufault/exit_status.h>

struct error {
    char message[1024];
};

/* Fills `err`, and returns false so that callers can `return error_set(...)`. */
bool error_set(struct error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Adds to the end of the message in `err`, and returns false. */
bool error_append(struct error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));
