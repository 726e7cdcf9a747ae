/* Questions about the calling thread's Python frames. Without any, the answers are false and 0. */
#pragma once

#include "stack/unwind.h"

#include <stddef.h>

/* Whether `glob` matches a running function, in any case. For the method `handle` of the class
 * `Server` in server.py, "handle", "Server.handle" and "server.Server.handle" all do. */
bool python_stack_is_in(const char *glob);

/* Whether a frame is at that line, or at any if `line` is 0. `file` is a glob for the path, or for
 * what follows a '/' in it. */
bool python_stack_is_at(const char *file, unsigned line);

/* Changes when one of the user's own functions has moved to another line. */
uint64_t python_stack_position(void);

/* A hash of return addresses, innermost first, without the interpreter's own. Those change between
 * the rounds of a loop, as it specialises its instructions. */
uint64_t python_stack_native_place(const uintptr_t *native, size_t count);

/* As unwind_stack(), with the Python frames in place of the interpreter's own. In exit(),
 * they are those that gf_note_python_ending() was given. May be used in a signal handler. */
void python_stack_unwind(bool (*visit)(const struct unwound_frame *frame, void *data), void *data);

/* The same for return addresses, innermost first. Writes at most STACK_LIMIT to `merged`, and
 * returns how many. */
size_t python_stack_merge(const uintptr_t *native, size_t count, uintptr_t *merged);

enum python_ending { PYTHON_ENDING_UNKNOWN, PYTHON_ENDING_EXIT, PYTHON_ENDING_EXCEPTION };

/* Whether the script called sys.exit(), or let an exception out. Known only with the agent. */
enum python_ending python_stack_ending(void);

/* The agent calls this, since Python has unwound its frames by the time that it calls exit(). The
 * innermost frame comes first. */
__attribute__((visibility("default"))) void gf_note_python_ending(enum python_ending ending,
                                                                  const char *const *files,
                                                                  const char *const *names,
                                                                  const int *lines, size_t count);
