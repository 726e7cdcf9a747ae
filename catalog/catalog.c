#include "catalog.h"

#include <stdlib.h>
#include <string.h>

int symbol_find_role(const struct symbol *symbol, enum role role)
{
    for (int index = 0; index < symbol->parameter_count; index++)
        if (symbol_parameter(symbol, index)->role == role)
            return index;
    return -1;
}

int symbol_find_resource(const struct symbol *symbol, enum resource_kind kind)
{
    for (int index = 0; index < symbol->parameter_count; index++) {
        const struct parameter *parameter = symbol_parameter(symbol, index);

        if (parameter->resource == kind && parameter->kind == PARAMETER_INTEGER)
            return index;
    }
    return -1;
}

static int compare_name(const void *name, const void *symbol)
{
    return strcmp(name, catalog_text(((const struct symbol *)symbol)->name));
}

const struct symbol *catalog_find_symbol(const char *name, enum cuda_version version)
{
    const struct symbol *found =
        bsearch(name, catalog_symbols, SYMBOL_COUNT, sizeof *found, compare_name);

    if (!found || (found->versions & version))
        return found;
    if (found > catalog_symbols && found[-1].name == found->name)
        return found - 1;
    if (found + 1 < catalog_symbols + SYMBOL_COUNT && found[1].name == found->name)
        return found + 1;
    return found;
}

static int compare_text(const void *name, const void *text)
{
    return strcmp(name, catalog_text(*(const text_id *)text));
}

bool catalog_lacks(enum library_id library, const char *name)
{
    const char *prefix = catalog_text(catalog_libraries[library].prefix);
    size_t length = strlen(prefix);

    /* A dot marks a piece that the compiler has split from a function. */
    return strncmp(name, prefix, length) == 0 && name[length] >= 'A' && name[length] <= 'Z' &&
           !strpbrk(name, ". ") && !catalog_find_symbol(name, CUDA_13) &&
           !bsearch(name, catalog_left_out, LEFT_OUT_COUNT, sizeof(text_id), compare_text);
}

const struct status *catalog_find_status(enum library_id library, int code)
{
    const struct status *first = &catalog_statuses[catalog_libraries[library].first_status];

    for (unsigned index = 0; index < catalog_libraries[library].status_count; index++)
        if (first[index].code == code)
            return &first[index];
    return nullptr;
}

const char *catalog_status_name(enum library_id library, int code)
{
    const struct status *status = catalog_find_status(library, code);

    return status ? catalog_text(status->name) : "an unnamed status";
}

static bool starts_with_any(const char *prefixes, const char *name)
{
    while (*prefixes) {
        size_t length = strcspn(prefixes, " ");

        if (strncmp(prefixes, name, length) == 0)
            return true;
        prefixes += length + (prefixes[length] == ' ');
    }
    return false;
}

enum library_id catalog_library_of_file(const char *soname)
{
    enum library_id library = 0;

    while (library < LIBRARY_COUNT &&
           !starts_with_any(catalog_text(catalog_libraries[library].files), soname))
        library++;
    return library;
}

bool catalog_is_vendor_file(const char *soname)
{
    return catalog_library_of_file(soname) != LIBRARY_COUNT ||
           starts_with_any(catalog_text(catalog_other_vendor_files), soname);
}
