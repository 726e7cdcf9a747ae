#include "base/mappings.h"

#include <stdio.h>
#include <stdlib.h>

static struct mapping parse(char *line)
{
    uintptr_t start = strtoul(line, &line, 16), end = strtoul(line + 1, &line, 16);
    const char *access = line + 1;

    return (struct mapping){.start = start,
                            .end = end,
                            .is_writable = access[1] == 'w',
                            .is_executable = access[2] == 'x',
                            .is_shared = access[3] == 's'};
}

bool mappings_each(bool (*visit)(const struct mapping *mapping, void *data), void *data)
{
    FILE *list = fopen("/proc/self/maps", "re");
    bool goes_on = true;
    char *line = nullptr;
    size_t size = 0;

    if (!list)
        return false;
    while (goes_on && getline(&line, &size, list) > 0) {
        struct mapping mapping = parse(line);

        goes_on = visit(&mapping, data);
    }
    free(line);
    fclose(list);
    return goes_on;
}
