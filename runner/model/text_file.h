/* Reads a file that a user names, whatever it turns out to be. */
#pragma once

#include "error.h"

#include <glib.h>

/* Returns the text without a byte order mark, or NULL after filling `err` if the file cannot be
 * read, holds a NUL byte or is larger than `limit_mib`. */
GString *text_file_read(const char *path, unsigned limit_mib, struct error *err);
