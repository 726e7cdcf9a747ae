/* The lines that differ from a git commit, for --changed-since. */
#pragma once

#include "error.h"
#include "model/stack.h"

#define SKIPPED_UNCHANGED "no line of its stack has changed"

struct changes;

/* Compares the files of the checkout that holds the current folder with the last commit that it
 * shares with `commit`. Returns NULL after filling `err`. */
struct changes *changes_read(const char *commit, struct error *err);
void changes_free(struct changes *changes);

/* Whether a call in `stack`, or the test of its status, has changed. So that no change is missed,
 * it is also true if one of the user's frames has no line or is not in the checkout. */
bool changes_touch(const struct changes *changes, const GPtrArray *stack);
