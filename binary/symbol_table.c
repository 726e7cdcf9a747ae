#include "symbol_table.h"

#include <string.h>
#include <sys/param.h>

static const struct symbol_table empty_table = {.soname = ""};

static const void *aligned(const void *bytes, size_t alignment)
{
    return (uintptr_t)bytes % alignment ? nullptr : bytes;
}

static const uint32_t *words_at(const struct image *image, uint64_t address, uint64_t count)
{
    return aligned(image_at(image, address, count * sizeof(uint32_t)), sizeof(uint32_t));
}

static uint64_t dynamic_value(const struct image *image, int64_t tag)
{
    const Elf64_Phdr *segment = image_segment(image, PT_DYNAMIC);
    const Elf64_Dyn *entries =
        segment ? aligned(image_at(image, segment->p_vaddr, segment->p_filesz), 8) : nullptr;

    for (size_t index = 0; entries && index < segment->p_filesz / sizeof *entries; index++) {
        if (entries[index].d_tag == DT_NULL)
            break;
        if (entries[index].d_tag == tag)
            return entries[index].d_un.d_val;
    }
    return 0;
}

/* The loader adds the base to these in most modules, but not in all. */
static uint64_t dynamic_address(const struct image *image, int64_t tag)
{
    uint64_t address = dynamic_value(image, tag);

    return address >= image->base ? address - image->base : address;
}

/* No field gives the number of dynamic symbols: it is where the last hash chain ends. */
static void count_by_gnu_hash(const struct image *image, uint64_t hash, struct symbol_table *table)
{
    const uint32_t *header = words_at(image, hash, 4);
    uint64_t buckets_address = header ? hash + 16 + header[2] * 8ULL : 0;
    const uint32_t *buckets = header ? words_at(image, buckets_address, header[0]) : nullptr;

    if (!buckets)
        return;
    table->count = table->import_limit = header[1];

    size_t bucket = header[0];

    while (bucket > 0 && buckets[bucket - 1] < header[1])
        bucket--;
    if (bucket == 0)
        return;
    for (table->count = buckets[bucket - 1];;) {
        uint64_t link = header[0] + table->count++ - header[1];
        const uint32_t *chain = words_at(image, buckets_address + 4 * link, 1);

        if (!chain || *chain & 1)
            return;
    }
}

static bool is_usable(const struct symbol_table *table)
{
    return aligned(table->symbols, 8) && table->names && table->names_size > 0 &&
           table->names[table->names_size - 1] == '\0';
}

struct symbol_table symbol_table_dynamic(const struct image *image)
{
    struct symbol_table table = empty_table;
    uint64_t symbols = dynamic_address(image, DT_SYMTAB), names = dynamic_address(image, DT_STRTAB);
    uint64_t gnu_hash = dynamic_address(image, DT_GNU_HASH);
    uint64_t old_hash = dynamic_address(image, DT_HASH);
    const uint32_t *old_header = old_hash ? words_at(image, old_hash, 2) : nullptr;

    if (gnu_hash)
        count_by_gnu_hash(image, gnu_hash, &table);
    else if (old_header)
        table.count = table.import_limit = old_header[1];
    /* With nothing exported, GNU ld's hash table says nothing. Its names follow the symbols. */
    if (table.count == 1 && names > symbols)
        table.count = table.import_limit = (names - symbols) / sizeof(Elf64_Sym);
    table.symbols = image_at(image, symbols, table.count * sizeof(Elf64_Sym));
    table.names_size = dynamic_value(image, DT_STRSZ);
    table.names = image_at(image, names, table.names_size);
    if (!is_usable(&table))
        return empty_table;
    table.soname = table.names + MIN(dynamic_value(image, DT_SONAME), table.names_size - 1);
    table.has_start_code = dynamic_value(image, DT_INIT) != 0;
    return table;
}

struct symbol_table symbol_table_full(const struct image *image)
{
    const Elf64_Ehdr *header = image_file_at(image, 0, sizeof *header);
    const Elf64_Shdr *sections =
        header
            ? aligned(image_file_at(image, header->e_shoff, header->e_shnum * sizeof *sections), 8)
            : nullptr;

    for (size_t index = 0; sections && index < header->e_shnum; index++) {
        const Elf64_Shdr *section = &sections[index];

        if (section->sh_type != SHT_SYMTAB || section->sh_link >= header->e_shnum)
            continue;

        const Elf64_Shdr *names = &sections[section->sh_link];
        struct symbol_table table = {
            .symbols = image_file_at(image, section->sh_offset, section->sh_size),
            .count = section->sh_size / sizeof(Elf64_Sym),
            .names = image_file_at(image, names->sh_offset, names->sh_size),
            .names_size = names->sh_size,
            .soname = "",
        };

        return is_usable(&table) ? table : empty_table;
    }
    return empty_table;
}

/* GNU ld ends the files' own symbols with a file that has no name. Those that it hid come after. */
void symbol_table_skip_file_scope(struct symbol_table *table)
{
    constexpr size_t LARGE_COUNT = 20000;
    size_t end = table->count;

    if (end < LARGE_COUNT)
        return;
    while (end > 0 && ELF64_ST_TYPE(table->symbols[end - 1].st_info) != STT_FILE)
        end--;
    if (end > 0 && table->symbols[end - 1].st_name == 0) {
        table->symbols += end;
        table->count -= end;
    }
}

bool symbol_table_imports(const struct symbol_table *table, const char *name)
{
    for (size_t index = 0; index < table->import_limit; index++) {
        const char *imported = symbol_table_name(table, index);

        if (imported[0] == name[0] && strcmp(imported, name) == 0)
            return true;
    }
    return false;
}

const char *symbol_table_function_at(const struct symbol_table *table, uint64_t address)
{
    for (size_t index = 0; index < table->count; index++)
        if (address - table->symbols[index].st_value < table->symbols[index].st_size &&
            symbol_table_is_function(table, index))
            return symbol_table_name(table, index);
    return nullptr;
}
