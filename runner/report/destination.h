/* Where a report goes: a file, which is replaced whole or not at all, or "-", a pipe or a device.
 */
#pragma once

#include "error.h"

#include <glib.h>
#include <stdio.h>

/* Refuses a path that destination_write() could not write. It leaves the path as it was. */
[[nodiscard]] bool destination_check(const char *path, struct error *err);

/* Has `write` fill a stream, whose errors it need not check. */
[[nodiscard]] bool destination_write(const char *path,
                                     void (*write)(FILE *stream, const void *data),
                                     const void *data, struct error *err);

/* Whether two paths name one file, which need not exist yet. Devices and pipes never do. */
bool destination_same(const char *left, const char *right);

bool destination_is_stdout(const char *path);
