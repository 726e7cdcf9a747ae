#include "survey.h"

#include "static_runtime.h"
#include "symbol_table.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A prefix does not identify a library, so `only` says which one a shared object is. Otherwise any
 * library but the driver, which is never linked statically, is taken. */
static void add_named(struct survey *survey, const struct symbol_table *table, enum library_id only)
{
    for (size_t index = 0; index < table->count; index++) {
        if (!symbol_table_is_function(table, index))
            continue;

        const char *name = symbol_table_name(table, index);
        bool is_cpp = name[0] == '_' && name[1] == 'Z';
        const struct symbol *symbol = is_cpp ? nullptr : catalog_find_symbol(name, CUDA_13);
        enum library_id library = symbol ? symbol_function(symbol)->library : LIBRARY_COUNT;

        if (symbol && (only == LIBRARY_COUNT ? library != LIBRARY_DRIVER : library == only))
            survey_add(survey, symbol, table->symbols[index].st_value);
        else if (!is_cpp && catalog_lacks(only == LIBRARY_COUNT ? LIBRARY_RUNTIME : only, name))
            survey_add_unknown(survey, name, table->symbols[index].st_value);
    }
}

static void survey_shared(struct survey *survey, const struct image *image,
                          const struct symbol_table *exports)
{
    enum library_id library = catalog_library_of_file(exports->soname);

    survey->linkage = LINKAGE_SHARED;
    survey->vendor_start = UINT64_MAX;
    for (size_t index = 0; index < image->segment_count; index++) {
        const Elf64_Phdr *segment = &image->segments[index];

        if (segment->p_type == PT_LOAD) {
            survey->vendor_start = MIN(survey->vendor_start, segment->p_vaddr);
            survey->vendor_end = MAX(survey->vendor_end, segment->p_vaddr + segment->p_memsz);
        }
    }
    if (library != LIBRARY_COUNT)
        add_named(survey, exports, library);
}

/* Tells the runtime from other code that happens to import the same rare functions. */
static bool mentions_the_runtime(const struct image *image)
{
    static const char marker[] = "cudaErrorDuplicateSurfaceName";

    for (size_t index = 0; index < image->segment_count; index++) {
        const Elf64_Phdr *segment = &image->segments[index];
        const void *bytes = image_at(image, segment->p_vaddr, segment->p_filesz);

        if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W) && bytes &&
            memmem(bytes, segment->p_filesz, marker, sizeof marker) &&
            memmem(bytes, segment->p_filesz, "libcuda.so.1", sizeof "libcuda.so.1"))
            return true;
    }
    return false;
}

static void survey_static(struct survey *survey, struct image *image, const char *path,
                          bool may_hold_runtime)
{
    bool borrows_file = !image->file && image_attach_file(image, path);
    struct symbol_table table = symbol_table_full(image);

    if (!may_hold_runtime)
        symbol_table_skip_file_scope(&table);
    add_named(survey, &table, LIBRARY_COUNT);
    if (borrows_file)
        image_close(image);
    if (survey->count > 0)
        survey->linkage = LINKAGE_STATIC;
    if (!may_hold_runtime || survey->has_library[LIBRARY_RUNTIME] || !mentions_the_runtime(image))
        return;
    survey->linkage = LINKAGE_STRIPPED;
    survey->has_library[LIBRARY_RUNTIME] = true;
    if (!static_runtime_find_entries(survey, image))
        survey->problem = "its copy of the runtime has no symbols and was not recognised; do not "
                          "strip it, or link with -cudart shared";
}

static int compare_addresses(const void *left, const void *right)
{
    const struct entry_point *one = left, *other = right;

    return (one->address > other->address) - (one->address < other->address);
}

/* Some of the runtime's symbols have another signature in CUDA 12. */
static void choose_signatures(struct survey *survey)
{
    bool is_12 = false;

    for (size_t index = 0; index < survey->count; index++)
        is_12 |= survey->entry_points[index].symbol->versions == CUDA_12;
    survey->version = is_12 ? CUDA_12 : CUDA_13;
    for (size_t index = 0; is_12 && index < survey->count; index++) {
        const struct symbol **symbol = &survey->entry_points[index].symbol;

        *symbol = catalog_find_symbol(catalog_text((*symbol)->name), CUDA_12);
    }
}

static void span_runtime(struct survey *survey, const struct image *image)
{
    for (size_t index = 0; index < survey->count; index++) {
        const struct entry_point *point = &survey->entry_points[index];

        if (symbol_function(point->symbol)->library == LIBRARY_RUNTIME) {
            survey->vendor_start = survey->vendor_end ? survey->vendor_start : point->address;
            survey->vendor_end = point->address + 1;
        }
    }
    static_runtime_widen(survey, image);
}

static int compare_unknown(const void *left, const void *right)
{
    const struct unknown_export *one = left, *other = right;

    return (one->address > other->address) - (one->address < other->address);
}

/* Drops second names, and the program's own functions that are named like the runtime's. */
static void sift_unknown(struct survey *survey)
{
    size_t kept = 0;

    qsort(survey->unknown, survey->unknown_count, sizeof *survey->unknown, compare_unknown);
    for (size_t index = 0; index < survey->unknown_count; index++) {
        struct entry_point point = {.address = survey->unknown[index].address};

        if (point.address >= survey->vendor_start && point.address < survey->vendor_end &&
            (kept == 0 || survey->unknown[kept - 1].address != point.address) &&
            !bsearch(&point, survey->entry_points, survey->count, sizeof point, compare_addresses))
            survey->unknown[kept++] = survey->unknown[index];
    }
    survey->unknown_count = kept;
}

void survey_module(struct survey *survey, struct image *image, const char *path)
{
    struct symbol_table exports = symbol_table_dynamic(image);

    *survey = (struct survey){.version = CUDA_13};
    if (catalog_is_vendor_file(exports.soname)) {
        survey_shared(survey, image, &exports);
    } else {
        /* Imports rule out nearly every module without a look at its file. The static runtime is
         * one object that needs these two, and every other static library has kernels. */
        bool may_hold_runtime = exports.count == 0 || (symbol_table_imports(&exports, "mkfifo") &&
                                                       symbol_table_imports(&exports, "dlvsym"));

        if (may_hold_runtime || symbol_table_imports(&exports, "__cudaRegisterFatBinary"))
            survey_static(survey, image, path, may_hold_runtime);
    }
    if (survey->count == 0)
        return;
    survey->announces_itself =
        exports.has_start_code && symbol_table_imports(&exports, "__gmon_start__");
    qsort(survey->entry_points, survey->count, sizeof *survey->entry_points, compare_addresses);
    choose_signatures(survey);
    if (survey->linkage != LINKAGE_SHARED && survey->has_library[LIBRARY_RUNTIME])
        span_runtime(survey, image);
    if (survey->unknown)
        sift_unknown(survey);
}

void survey_free(struct survey *survey)
{
    free(survey->entry_points);
    free(survey->unknown);
    survey->entry_points = nullptr;
    survey->unknown = nullptr;
}
