/* Reads the calling thread's frames out of CPython, without the interpreter's lock: only the thread
 * itself changes them. There are none in a process without Python, in a version that
 * python_layout.h lacks, in a free-threaded build, or with FAULT_PYTHON=off. All of it may be used
 * in a signal handler. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A value that is equal for equal stacks and quick to get, or 0 if there are no frames. */
uint64_t python_frames_key(void);

/* Writes an address (python_function.h) for each frame, innermost first, and returns how many. Of a
 * stack that is too deep, frames that are not the user's own are the first to be left out. */
size_t python_frames_read(uintptr_t *addresses, size_t limit);

/* Whether the thread runs an `except` block, or clean-up code for an exception that passes. */
bool python_is_handling_exception(void);
