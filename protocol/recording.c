#include "recording.h"

#include <string.h>

bool module_is_c_library(const char *path)
{
    static const char prefixes[][16] = {"libc.so", "libpthread.so", "ld-linux"};
    const char *name = basename(path);

    for (size_t index = 0; index < sizeof prefixes / sizeof *prefixes; index++)
        if (strncmp(name, prefixes[index], strlen(prefixes[index])) == 0)
            return true;
    return false;
}
