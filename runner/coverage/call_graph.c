#include "coverage/call_graph.h"

#include "arch/branches.h"

struct reading {
    Elf *elf;
    const GArray *functions;
    GArray *sections;  /* struct code_section */
    GHashTable *slots; /* the address of a slot that the loader fills, to its struct callee */
    GArray *edges;
};

struct code_section {
    uint64_t start, size;
    const uint8_t *bytes;
    bool holds_stubs;
};

struct callee {
    uint64_t start;
    const char *name;
};

static void read_slots(struct reading *reading, Elf_Scn *section, const GElf_Shdr *header)
{
    Elf_Scn *table = elf_getscn(reading->elf, header->sh_link);
    Elf_Data *relocations = elf_getdata(section, nullptr), *symbols = elf_getdata(table, nullptr);
    GElf_Shdr table_header;
    GElf_Rela relocation;
    GElf_Sym symbol;

    if (!gelf_getshdr(table, &table_header) || table_header.sh_type != SHT_DYNSYM)
        return;
    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
        if (!GELF_R_SYM(relocation.r_info) ||
            !gelf_getsym(symbols, GELF_R_SYM(relocation.r_info), &symbol))
            continue;

        struct callee callee = {symbol.st_shndx == SHN_UNDEF ? 0 : symbol.st_value,
                                elf_strptr(reading->elf, table_header.sh_link, symbol.st_name)};

        g_hash_table_insert(reading->slots, GSIZE_TO_POINTER(relocation.r_offset),
                            g_memdup2(&callee, sizeof callee));
    }
}

static void read_sections(struct reading *reading)
{
    size_t names = 0;
    GElf_Shdr header;

    elf_getshdrstrndx(reading->elf, &names);
    for (Elf_Scn *section = nullptr;
         (section = elf_nextscn(reading->elf, section)) && gelf_getshdr(section, &header);) {
        const char *name = elf_strptr(reading->elf, names, header.sh_name);
        Elf_Data *data = header.sh_flags & SHF_EXECINSTR ? elf_getdata(section, nullptr) : nullptr;

        if (header.sh_type == SHT_RELA)
            read_slots(reading, section, &header);
        if (name && data && data->d_buf) {
            struct code_section code = {header.sh_addr, data->d_size, data->d_buf,
                                        g_str_has_prefix(name, ".plt")};

            g_array_append_val(reading->sections, code);
        }
    }
}

static const struct code_section *section_at(const struct reading *reading, uint64_t address)
{
    for (unsigned i = 0; i < reading->sections->len; i++) {
        const struct code_section *section =
            &g_array_index(reading->sections, struct code_section, i);

        if (address - section->start < section->size)
            return section;
    }
    return nullptr;
}

static GArray *branches_in(const struct code_section *section, uint64_t start, uint64_t size)
{
    GArray *branches = g_array_new(false, false, sizeof(struct branch));
    uint64_t skipped = start - section->start;

    branches_find(section->bytes + skipped, MIN(size, section->size - skipped), start, branches);
    return branches;
}

/* Its name is NULL unless `branch` leads to the start of a function. */
static struct callee callee_of(const struct reading *reading, const struct branch *branch)
{
    if (branch->through_slot) {
        const struct callee *callee =
            g_hash_table_lookup(reading->slots, GSIZE_TO_POINTER(branch->target));

        return callee ? *callee : (struct callee){};
    }

    const struct code_section *section = section_at(reading, branch->target);

    if (section && section->holds_stubs) {
        g_autoptr(GArray) stub = branches_in(section, branch->target, LINKAGE_STUB_BYTES);

        for (unsigned i = 0; i < stub->len; i++)
            if (g_array_index(stub, struct branch, i).through_slot)
                return callee_of(reading, &g_array_index(stub, struct branch, i));
    }

    const struct function_symbol *function =
        section ? function_table_find(reading->functions, branch->target) : nullptr;

    return function && function->start == branch->target
               ? (struct callee){function->start, function->name}
               : (struct callee){};
}

static void read_function(struct reading *reading, const struct function_symbol *function)
{
    const struct code_section *section = section_at(reading, function->start);
    g_autoptr(GArray) branches =
        section ? branches_in(section, function->start, function->size) : nullptr;

    for (unsigned i = 0; branches && i < branches->len; i++) {
        const struct branch *branch = &g_array_index(branches, struct branch, i);
        struct callee callee = callee_of(reading, branch);
        struct edge edge = {branch->end,    function->start, callee.start,
                            function->name, callee.name,     branch->is_jump};

        if (callee.name && callee.start != function->start)
            g_array_append_val(reading->edges, edge);
    }
}

GArray *call_graph_read(struct module *module)
{
    g_autoptr(GArray) sections = g_array_new(false, false, sizeof(struct code_section));
    g_autoptr(GHashTable) slots = g_hash_table_new_full(nullptr, nullptr, nullptr, g_free);
    struct reading reading = {module_elf(module), .sections = sections, .slots = slots,
                              .edges = g_array_new(false, false, sizeof(struct edge))};

    if (!module_has_lines(module))
        return reading.edges;
    reading.functions = module_functions(module);
    read_sections(&reading);
    for (unsigned i = 0; i < reading.functions->len; i++) {
        const struct function_symbol *function =
            &g_array_index(reading.functions, struct function_symbol, i);

        if (function == function_table_find(reading.functions, function->start) &&
            module_has_line_at(module, function->start))
            read_function(&reading, function);
    }
    return reading.edges;
}
