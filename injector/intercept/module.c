#include "intercept/module.h"

#include <stdlib.h>

static void add_entry(struct module *module, const struct entry_point *point, uintptr_t base)
{
    struct entry *entry = &module->entries[module->entry_count];
    uint8_t *address = (uint8_t *)(base + point->address);

    if (module->entry_count > 0 && entry[-1].address == address) {
        if (entry[-1].symbol->function != point->symbol->function) {
            function_set_add(&module->shadowed, entry[-1].symbol->function);
            function_set_add(&module->shadowed, point->symbol->function);
        }
        return;
    }
    *entry = (struct entry){
        .hook.stack_words = (point->symbol->stack_words + 1) & ~1,
        .address = address,
        .symbol = point->symbol,
        .module = module,
    };
    module->entry_count++;
}

/* Of a function's symbols the injector calls the plainest, whose signature never changed. */
static void index_entries(struct module *module)
{
    for (size_t index = 0; index < module->entry_count; index++) {
        const struct entry *entry = &module->entries[index];
        const struct entry *other = module_entry(module, entry->symbol->function);

        if (!entry->problem && (!other || entry->symbol < other->symbol))
            module->entry_numbers[entry->symbol->function] = index + 1;
    }
}

static void add_unknown(struct module *module, const struct survey *survey, uintptr_t base)
{
    module->unknown_count = survey->unknown_count;
    for (size_t index = 0; index < survey->unknown_count; index++) {
        module->unknown[index] = survey->unknown[index];
        module->entries[module->entry_count + index] = (struct entry){
            .address = (uint8_t *)(base + survey->unknown[index].address),
            .unknown_name = module->unknown[index].name,
            .module = module,
        };
    }
}

struct module *module_create(const struct survey *survey, uintptr_t base, const char *path,
                             unsigned copy)
{
    struct module *module = calloc(1, sizeof *module);

    if (!module)
        return nullptr;
    module->path = strdup(path);
    module->entries = calloc(survey->count + survey->unknown_count + 1, sizeof *module->entries);
    module->unknown = calloc(survey->unknown_count + 1, sizeof *module->unknown);
    if (!module->path || !module->entries || !module->unknown) {
        module_free(module);
        return nullptr;
    }
    module->copy = copy;
    module->problem = survey->problem;
    module->version = survey->version;
    module->is_stripped = survey->linkage == LINKAGE_STRIPPED;
    memcpy(module->has_library, survey->has_library, sizeof module->has_library);
    for (size_t index = 0; index < survey->count; index++)
        add_entry(module, &survey->entry_points[index], base);
    if (module->entry_count > 0) {
        add_unknown(module, survey, base);
        module->patch = patch_apply(module->entries, module->entry_count + module->unknown_count);
    }
    index_entries(module);
    return module;
}

void module_free(struct module *module)
{
    patch_free(&module->patch);
    free(module->entries);
    free(module->unknown);
    free(module->path);
    free(module);
}

static const struct entry *first_patched(const struct module *module)
{
    for (size_t index = 0; index < module->entry_count; index++)
        if (!module->entries[index].problem)
            return &module->entries[index];
    return nullptr;
}

bool module_has_hooks(const struct module *module)
{
    return first_patched(module) != nullptr;
}

bool module_is_patched(const struct module *module)
{
    return !module_has_hooks(module) || patch_is_in_place(&module->patch, first_patched(module));
}

const struct entry *module_entry(const struct module *module, enum function_id function)
{
    unsigned number = module->entry_numbers[function];

    return number ? &module->entries[number - 1] : nullptr;
}

static bool refuse(const struct module *module, unsigned function, const char *problem,
                   struct error *err)
{
    return error_set(err, "cannot intercept %s in %s: %s",
                     function_name(&catalog_functions[function]), module->path, problem);
}

bool module_intercepts(const struct module *module, const struct function_set *functions,
                       struct error *err)
{
    FOR_EACH_FUNCTION (function, functions) {
        if (module->problem && module->has_library[catalog_functions[function].library])
            return refuse(module, function, module->problem, err);
        if (module->is_stripped && function == FN_cudaGetExportTable)
            return refuse(module, function, "it cannot be found without symbols", err);
        if (function_set_has(&module->shadowed, function))
            return refuse(module, function, "another function has the same address", err);
    }
    for (size_t index = 0; index < module->entry_count; index++) {
        const struct entry *entry = &module->entries[index];

        if (entry->problem && function_set_has(functions, entry->symbol->function))
            return refuse(module, entry->symbol->function, entry->problem, err);
    }
    return true;
}
