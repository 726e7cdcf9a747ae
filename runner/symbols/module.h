/* One program or library on disk, and what its symbols and debug information say of an address. */
#pragma once

#include "model/stack.h"

struct module;

/* Never fails: a file that cannot be read is a module that knows nothing. Without
 * `with_lines` only its symbols are read, which is far cheaper. */
struct module *module_open(const char *path, bool with_lines);
void module_close(struct module *module);

/* The frames of the instruction at `offset`, innermost first; there is at least one. The module
 * keeps them. Their `source` and `foreign` are not set. */
const GPtrArray *module_frames(struct module *module, uint64_t offset);
