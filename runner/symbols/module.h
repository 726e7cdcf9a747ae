/* One program or library on disk, and what its symbols and debug information say of an address. */
#pragma once

#include "model/stack.h"
#include "symbols/function_table.h"

struct module;

/* Never fails: a file that cannot be read is a module that knows nothing. Of a foreign
 * one only the symbols are read, which is far cheaper. */
struct module *module_open(const char *path, bool is_foreign);
void module_close(struct module *module);

/* The frames of the instruction at `offset`, innermost first; there is at least one. The module
 * keeps them. Their `source` is not set, and their `foreign` is the module's. */
const GPtrArray *module_frames(struct module *module, uint64_t offset);

/* Whether there is debug information for any of its code, and for one instruction. */
bool module_has_lines(struct module *module);
bool module_has_line_at(struct module *module, uint64_t offset);

/* Its file, which is NULL if it cannot be read, and its table of functions. The module keeps both.
 */
Elf *module_elf(struct module *module);
const GArray *module_functions(struct module *module);
