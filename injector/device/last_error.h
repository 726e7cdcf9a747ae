/* Injected errors in the runtime's last-error slot, which is per thread and per copy.
 *
 * The real slot cannot be written, so an injected error is kept beside it and the real one is
 * emptied. Whatever the real slot holds after that is therefore the later error. */
#pragma once

#include "base/invocation.h"
#include "intercept/module.h"

void last_error_set(const struct module *runtime, int status);

/* Moves what the real slot holds beside it, where the program will still find it. */
void last_error_set_aside(const struct module *runtime);

/* The same for every copy that is in use. */
void last_error_set_all_aside(void);

/* The answer to cudaGetLastError() or cudaPeekAtLastError(), given the real slot's. */
int last_error_merge(const struct call *call, int real);

/* Notes that the program has used this copy, so that asking for its slot initialises nothing. */
void last_error_note_use(unsigned copy);

/* After a call of the program's has failed in the runtime, by a fault or not. */
void last_error_note_failure(const struct invocation *invocation);

/* The site of the calling thread's latest such call, if sites are being taken; else NULL. */
const struct site *last_error_origin(void);

/* An unread error of the calling thread in any copy that is in use, or 0. */
int last_error_peek(void);

/* Drops every thread's injected errors, and the calling thread's real ones. */
void last_error_reset(void);
