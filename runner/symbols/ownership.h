/* Tells the user's own frames from everyone else's. */
#pragma once

#include "model/stack.h"

/* Sets `foreign` and `source` in each frame of `stack`, and removes the frames that tell a reader
 * nothing: the toolkit's shims at its start, and the C library's start-up at its end. A frame that
 * is already foreign stays so. */
void ownership_mark(GPtrArray *stack);

/* Whether the module at `path` is part of the system, of NVIDIA's software or of gpufault. */
bool ownership_module_is_foreign(const char *path);

/* The user moves that line with these two lists of globs, separated by colons. */
#define OWN_VARIABLE "FAULT_OWN"
#define FOREIGN_VARIABLE "FAULT_FOREIGN"

/* Whether a glob matches `path`, what follows a '/' in it, or a folder that it is in. Either
 * argument may be NULL. */
bool path_matches(char *const *globs, const char *path);

/* Whether `frame` is in somebody else's code. A wrapper in the user's own header is not. */
static inline bool frame_is_installed(const struct frame *frame)
{
    return frame->foreign && !frame->source && (frame->module || frame->file);
}

/* Whether `frame` is the function that GoogleTest, Catch2 or doctest makes of one test. */
bool frame_is_test_body(const struct frame *frame);

bool frame_is_in_header(const struct frame *frame);
