#include "intercept/routes.h"

#include "base/lock.h"
#include "intercept/modules.h"

static atomic_uint watched;
static struct function_set with_rules;
static struct counter *counters[FUNCTION_COUNT];

static bool must_see(const struct function *function)
{
    uint64_t traits = function->traits;

    /* Kernels are registered, and a capture or a group may be begun, before a test first asks. */
    if (traits & TRAIT_FOLLOWED || (traits & TRAIT_GLUE && watched & WATCH_SIMULATED))
        return true;
    return watched & WATCH_ASKED &&
           (watched & (WATCH_ALL | WATCH_SIMULATED | WATCH_FIRST_CALL) ||
            (watched & WATCH_LAST_ERROR && traits & TRAIT_LAST_ERROR) ||
            (watched & WATCH_RESOURCES &&
             (function_changes_resources(function) || traits & TRAIT_REPORTS_MEMORY)));
}

static void route(struct entry *entry)
{
    unsigned function = entry->symbol->function;
    void (*handler)(void) = hook_pass;

    if (must_see(&catalog_functions[function]))
        handler = hook_full;
    else if (!(watched & WATCH_ASKED))
        handler = entry->hook.original;
    else if (function_set_has(&with_rules, function))
        handler = counters[function] ? hook_count : hook_full;
    if (counters[function])
        entry->hook.counter = counters[function];
    atomic_store_explicit(&entry->hook.handler, handler, memory_order_release);
}

void routes_add_module(struct module *module)
{
    for (size_t index = 0; index < module->entry_count; index++)
        if (!module->entries[index].problem)
            route(&module->entries[index]);
}

static void route_all(void)
{
    FOR_EACH_MODULE (module)
        routes_add_module(module);
}

void routes_update(void)
{
    if (!routes_watches(WATCH_ASKED | WATCH_ALL))
        route_all();
}

void routes_set_rules(enum function_id function, bool has_rules, struct counter *counter)
{
    (has_rules ? function_set_add : function_set_remove)(&with_rules, function);
    counters[function] = counter;
}

static void change(unsigned on, unsigned off)
{
    lock_take(LOCK_ROUTES);
    bool sees_all = routes_watches(WATCH_ASKED | WATCH_ALL);

    watched = (watched | on) & ~off;
    if (!sees_all)
        route_all();
    lock_release(LOCK_ROUTES);
}

void routes_watch(unsigned watches)
{
    if (!routes_watches(watches))
        change(watches, 0);
}

void routes_unwatch(unsigned watches)
{
    change(0, watches);
}

bool routes_watches(unsigned watches)
{
    return (watched & watches) == watches;
}
