/* The agent gives a framework an allocator that makes a GPU call for each array that is freed. The
 * framework's usual one makes none, so such a call must not fail on a lost context: the process
 * would abort in a destructor, before the script's own error path could run. */
#pragma once

#include "base/invocation.h"

/* The agent names the file of the library that holds the allocator. */
__attribute__((visibility("default"))) void gf_note_python_allocator(const char *library);

/* Whether this call is such a free. */
bool python_allocator_is_freeing(const struct invocation *invocation);
