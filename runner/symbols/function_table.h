/* A module's functions by address. libdw's own search reads the whole symbol table each time, which
 * takes seconds for the stacks of a framework. */
#pragma once

#include <elfutils/libdwfl.h>
#include <glib.h>

struct function_symbol {
    Dwarf_Addr start;
    uint64_t size;
    const char *name; /* the module's own */
    int preference;   /* among names for one address, the highest is shown */
};

/* Free it with g_array_unref(). */
GArray *function_table_new(Dwfl_Module *elf);

/* NULL if no function that has a symbol holds `address`. */
const struct function_symbol *function_table_find(const GArray *table, Dwarf_Addr address);
