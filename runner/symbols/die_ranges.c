#include "symbols/die_ranges.h"

#include <dwarf.h>
#include <stdlib.h>

/* Code that a compilation unit, or a function, describes. */
struct die_range {
    Dwarf_Addr start, end;
    Dwarf_Die die;
};

constexpr int DIE_DEPTH_LIMIT = 512;

static int compare_starts(const void *left, const void *right)
{
    const struct die_range *one = left, *other = right;

    return (one->start > other->start) - (one->start < other->start);
}

static int compare_with_range(const void *address, const void *element)
{
    const struct die_range *range = element;

    return (*(const Dwarf_Addr *)address >= range->end) -
           (*(const Dwarf_Addr *)address < range->start);
}

static void ranges_add(GArray *ranges, Dwarf_Die *die)
{
    struct die_range range = {.die = *die};
    Dwarf_Addr base;

    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &range.start, &range.end)) > 0;)
        if (range.start != 0 && range.start < range.end) /* not code that the linker discarded */
            g_array_append_val(ranges, range);
}

Dwarf_Die *die_ranges_find(const GArray *ranges, Dwarf_Addr address)
{
    struct die_range *range = ranges->len > 0 ? bsearch(&address, ranges->data, ranges->len,
                                                        sizeof *range, compare_with_range)
                                              : nullptr;

    return range ? &range->die : nullptr;
}

/* A lambda's code is described inside the function that defines it, yet lies outside. */
static void find_functions(Dwarf_Die *scope, GArray *ranges, int depth)
{
    Dwarf_Die die;

    if (depth > DIE_DEPTH_LIMIT || dwarf_child(scope, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);

        if (tag == DW_TAG_subprogram)
            ranges_add(ranges, &die);
        if (tag == DW_TAG_namespace || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block ||
            tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_module)
            find_functions(&die, ranges, depth + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

bool die_find_inlined(Dwarf_Die *scope, Dwarf_Addr address, GArray *chain, int depth)
{
    Dwarf_Die die;

    if (!scope || depth > DIE_DEPTH_LIMIT || dwarf_child(scope, &die) != 0)
        return false;
    do {
        int tag = dwarf_tag(&die);
        bool holds = dwarf_haspc(&die, address) == 1;

        if (holds && tag == DW_TAG_inlined_subroutine)
            g_array_append_val(chain, die);
        if (((holds || tag == DW_TAG_lexical_block) &&
             die_find_inlined(&die, address, chain, depth + 1)) ||
            holds)
            return true;
    } while (dwarf_siblingof(&die, &die) == 0);
    return false;
}

/* libdw's own search needs .debug_aranges, which clang does not write. */
GArray *die_ranges_of_units(Dwarf *dwarf)
{
    GArray *ranges = g_array_new(false, false, sizeof(struct die_range));
    Dwarf_Die die;

    for (Dwarf_CU *unit = nullptr;
         dwarf && dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &die, nullptr) == 0;)
        ranges_add(ranges, &die);
    g_array_sort(ranges, compare_starts);
    return ranges;
}

GArray *die_ranges_of_functions(Dwarf_Die *unit)
{
    GArray *ranges = g_array_new(false, false, sizeof(struct die_range));
    Dwarf_Die split = {};

    dwarf_cu_info(unit->cu, nullptr, nullptr, nullptr, &split, nullptr, nullptr, nullptr);
    find_functions(split.cu ? &split : unit, ranges, 0);
    g_array_sort(ranges, compare_starts);
    return ranges;
}
