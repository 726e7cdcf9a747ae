#include "symbols/symbols.h"

#include "model/intern.h"
#include "python_code.h"
#include "symbols/module.h"
#include "symbols/ownership.h"
#include <string.h>

struct symbols {
    GHashTable *modules; /* path to struct module */
};

struct symbols *symbols_new(void)
{
    struct symbols *symbols = g_new(struct symbols, 1);

    symbols->modules =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)module_close);
    return symbols;
}

void symbols_free(struct symbols *symbols)
{
    g_hash_table_unref(symbols->modules);
    g_free(symbols);
}

struct module *symbols_module(struct symbols *symbols, const char *path)
{
    struct module *module = g_hash_table_lookup(symbols->modules, path);

    if (!module) {
        module = module_open(path, ownership_module_is_foreign(path));
        g_hash_table_insert(symbols->modules, g_strdup(path), module);
    }
    return module;
}

GList *symbols_paths(const struct symbols *symbols)
{
    return g_list_sort(g_hash_table_get_keys(symbols->modules), (GCompareFunc)strcmp);
}

static void stack_add_python(GPtrArray *stack, const struct python_name *name, int line)
{
    g_autofree char *function = g_strndup(name->function, name->function_length);

    stack_add(stack, &(struct frame){.function = intern(function),
                                     .file = intern(name->file),
                                     .line = line,
                                     .offset = line,
                                     .python = true,
                                     .foreign = ownership_module_is_foreign(name->file)});
}

static void stack_add_address(GPtrArray *stack, struct symbols *symbols,
                              const struct code_address *address)
{
    if (!address->module) {
        stack_add(stack, &(struct frame){.offset = address->offset, .foreign = true});
        return;
    }

    struct python_name name;

    if (python_name_parse(address->module, &name)) {
        stack_add_python(stack, &name, (int)address->offset);
        return;
    }

    struct module *module = symbols_module(symbols, address->module);

    /* A return address may already belong to the next line, or to the next function. */
    const GPtrArray *frames = module_frames(module, address->offset - !address->exact);

    for (unsigned i = 0; i < frames->len; i++)
        stack_add(stack, frames->pdata[i]);
}

GPtrArray *symbols_stack(struct symbols *symbols, const struct code_address *addresses,
                         size_t count)
{
    GPtrArray *stack = stack_new();

    for (size_t i = 0; i < count; i++)
        stack_add_address(stack, symbols, &addresses[i]);
    ownership_mark(stack);
    return stack;
}
