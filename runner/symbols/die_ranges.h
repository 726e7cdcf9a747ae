/* Finds the entries of debug information that describe an address. */
#pragma once

#include <elfutils/libdw.h>
#include <glib.h>

/* These return an index, which is freed with g_array_unref(). `dwarf` may be NULL. */
GArray *die_ranges_of_units(Dwarf *dwarf);
GArray *die_ranges_of_functions(Dwarf_Die *unit);

/* NULL if nothing in the index holds `address`. */
Dwarf_Die *die_ranges_find(const GArray *ranges, Dwarf_Addr address);

/* Adds to `chain` the inlined calls below `scope` that hold `address`, outermost first. Returns
 * whether anything below `scope` holds it. */
bool die_find_inlined(Dwarf_Die *scope, Dwarf_Addr address, GArray *chain, int depth);
