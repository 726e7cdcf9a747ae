/* The one name of a file: absolute, and with no link, "." or ".." in it. */
#pragma once

#include <limits.h>
#include <sys/stat.h>

/* Names what `path` leads to from the descriptor `folder`, and fills `status`: with zeros if only
 * the folder that would hold it exists. Returns 0 or a negative errno value. It makes only our own
 * system calls, so a signal handler may use it. */
[[nodiscard]] int path_resolve(int folder, const char *path, bool follows_link, char name[PATH_MAX],
                               struct stat *status);
