#include "symbols/function_table.h"

static int compare(const void *left, const void *right)
{
    const struct function_symbol *one = left, *other = right;

    if (one->start != other->start)
        return one->start < other->start ? -1 : 1;
    return one->preference - other->preference;
}

GArray *function_table_new(Dwfl_Module *elf)
{
    GArray *table = g_array_new(false, false, sizeof(struct function_symbol));

    /* Backwards, so that of equal names the stable sort leaves the table's first one last. */
    for (int index = dwfl_module_getsymtab(elf) - 1; index > 0; index--) {
        struct function_symbol function;
        GElf_Word section;
        GElf_Sym symbol;

        function.name = dwfl_module_getsym_info(elf, index, &symbol, &function.start, &section,
                                                nullptr, nullptr);
        if (!function.name || section == SHN_UNDEF || symbol.st_size == 0 ||
            GELF_ST_TYPE(symbol.st_info) != STT_FUNC)
            continue;
        function.size = symbol.st_size;
        function.preference = GELF_ST_BIND(symbol.st_info) == STB_GLOBAL ? 2
                              : GELF_ST_BIND(symbol.st_info) == STB_WEAK ? 1
                                                                         : 0;
        g_array_append_val(table, function);
    }
    g_array_sort(table, compare);
    return table;
}

const struct function_symbol *function_table_find(const GArray *table, Dwarf_Addr address)
{
    const struct function_symbol *functions = (const struct function_symbol *)table->data;
    size_t low = 0, high = table->len;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (functions[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && address - functions[low - 1].start < functions[low - 1].size
               ? &functions[low - 1]
               : nullptr;
}
