/* The two symbol tables of an ELF module. */
#pragma once

#include "image.h"

struct symbol_table {
    const Elf64_Sym *symbols;
    size_t count;
    size_t import_limit; /* no symbol from here on is undefined */
    const char *names;
    size_t names_size;
    const char *soname;  /* "" if there is none */
    bool has_start_code; /* which the loader runs before the constructors */
};

/* The table that the loader uses. Empty if the module has none. */
struct symbol_table symbol_table_dynamic(const struct image *image);

/* The table that `strip` removes. Needs the image's file. Empty if the module has none. */
struct symbol_table symbol_table_full(const struct image *image);

/* Leaves out of a large table the symbols that were private to their source files, where the linker
 * has kept them apart. Their names are most of the tens of MiB that a search would read. */
void symbol_table_skip_file_scope(struct symbol_table *table);

static inline const char *symbol_table_name(const struct symbol_table *table, size_t index)
{
    size_t offset = table->symbols[index].st_name;

    return offset < table->names_size ? table->names + offset : "";
}

static inline bool symbol_table_is_function(const struct symbol_table *table, size_t index)
{
    return ELF64_ST_TYPE(table->symbols[index].st_info) == STT_FUNC &&
           table->symbols[index].st_shndx != SHN_UNDEF;
}

bool symbol_table_imports(const struct symbol_table *table, const char *name);

/* The name of the function that holds link-time `address`, or NULL. */
const char *symbol_table_function_at(const struct symbol_table *table, uint64_t address);
