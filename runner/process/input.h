/* Input that can be read only once, such as a pipe. The first run reads it as it comes, so a
 * source that never ends holds up only a program that waits for it. Later runs read a copy. */
#pragma once

#include "error.h"

#include <sys/types.h>

/* Start with all zeros. */
struct input {
    char *copy; /* in the scratch folder */
    pid_t feeder;
    int pipe;
    char pipe_path[32];
};

/* Sets `*path` to what the next run is to read, or to NULL for nothing. `source` is a path, or
 * NULL for our own standard input if that is a pipe or a socket. */
[[nodiscard]] bool input_begin_run(struct input *input, const char *source, const char **path,
                                   struct error *err);

/* Call it when a run has ended. Fails if the copy is not whole. */
[[nodiscard]] bool input_end_run(struct input *input, struct error *err);

void input_clear(struct input *input);
