/* Source files, each read once. */
#pragma once

#include <glib.h>

/* One line, counted from 1 and without its end, or NULL. It lasts as long as the process. */
const char *source_line(const char *path, int line);
