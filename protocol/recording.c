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

enum work_kind function_work_kind(const struct function *function)
{
    static const uint64_t traits[WORK_KIND_COUNT] = {
        [WORK_LAUNCH] = TRAIT_LAUNCH,         [WORK_COPY] = TRAIT_COPY,
        [WORK_COLLECTIVE] = TRAIT_COLLECTIVE, [WORK_COMPUTE] = TRAIT_COMPUTE,
        [WORK_ORDERING] = TRAIT_NEEDED,
    };
    enum work_kind kind = 0;

    /* A poll is made as often as timing has it. */
    if (function->traits & TRAIT_POLLS)
        return WORK_KIND_COUNT;
    while (kind < WORK_KIND_COUNT && !(function->traits & traits[kind]))
        kind++;
    return kind;
}
