#include "symbols/symbols.h"

#include "symbols/module.h"
#include "symbols/ownership.h"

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

static void stack_add_address(GPtrArray *stack, struct symbols *symbols,
                              const struct code_address *address)
{
    if (!address->module) {
        stack_add(stack, &(struct frame){.offset = address->offset, .foreign = true});
        return;
    }

    struct module *module = g_hash_table_lookup(symbols->modules, address->module);

    if (!module) {
        module = module_open(address->module, ownership_module_is_foreign(address->module));
        g_hash_table_insert(symbols->modules, g_strdup(address->module), module);
    }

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
