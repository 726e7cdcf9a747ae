/* The injector's end of file_store.h. Only store_start() may not be used in a signal handler. */
#pragma once

#include <sys/stat.h>

/* Returns whether this process is to keep files. `run` is the folder of its recordings. */
bool store_start(const char *run);

/* False for a path that is left to the program: a cache, coverage counts, or one of ours. */
bool store_keeps(const char *name);

/* Call it before `name`, from path_resolve(), is changed. Returns 0 or a negative errno value. */
[[nodiscard]] int store_note(const char *name, const struct stat *status);

/* Tells the command that a state could not be saved, and ends the process. */
[[noreturn]] void store_fail(const char *name, int failure);

/* In a forked trial: from now on states also go to `folder`, as the trial found them. */
void store_begin_trial(const char *folder);
