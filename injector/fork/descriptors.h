/* The descriptors that a forked trial shares with its parent. */
#pragma once

#include <sys/stat.h>

/* As the process starts, before the program can have moved its output. */
void descriptors_start(void);

/* In the parent, while its threads stand still. False if it has too many files open. */
bool descriptors_note(void);

/* In the parent, after a trial: undoes what that has done to their offsets. */
void descriptors_rewind(void);

/* In the trial. Output that a wrapper would read from a pipe goes to the engine instead. */
void descriptors_take_output(void);

/* Whether using it leaves no trace for the parent: the engine's streams, /dev/null and its like. */
bool descriptors_is_harmless(const struct stat *status);

/* The parent's descriptor for this regular file or folder, or -1. */
int descriptors_find(const struct stat *status);
