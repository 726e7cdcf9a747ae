/* Source files, each read once. */
#pragma once

#include <glib.h>

/* The lines of `path` as char *, without line ends. Empty if it is not a readable text file. They
 * last as long as the process. */
const GPtrArray *source_lines(const char *path);

/* One line, counted from 1, or NULL. */
const char *source_line(const char *path, int line);
