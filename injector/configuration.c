#include "configuration.h"

#include "control.h"
#include "device.h"
#include "fault/summary.h"
#include "intercept/modules.h"
#include "ledger/ledger.h"
#include "notice.h"
#include "process.h"

#include <link.h>
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_asked;
static atomic_uint watched;

void configuration_lock(void)
{
    pthread_mutex_lock(&lock);
}

void configuration_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

bool configuration_is_asked(void)
{
    return is_asked;
}

bool configuration_watches(enum watch watch)
{
    return (watched & watch) == watch;
}

static bool must_see(const struct function *function)
{
    /* The first call starts the thread that listens. */
    if (process_settings.control && !control_has_started())
        return true;
    if (watched & WATCH_ALL || function->traits & TRAIT_FOLLOWED)
        return true;
    if (watched & WATCH_LAST_ERROR && function->traits & TRAIT_LAST_ERROR)
        return true;
    return watched & WATCH_RESOURCES &&
           (ledger_follows(function) || function->traits & TRAIT_REPORTS_MEMORY);
}

static void route(struct entry *entry)
{
    unsigned id = entry->symbol->function;
    const struct function *function = &catalog_functions[id];
    struct counter *counter = rules_sole_counter(id);
    void (*handler)(void) = hook_pass;
    /* Kernels are registered, and a capture or a group may be begun, before a test first asks. */
    bool may_simulate = device_may_be_simulated() && (is_asked || function->traits & TRAIT_GLUE);

    if (!may_simulate && !is_asked && !(function->traits & TRAIT_FOLLOWED))
        handler = entry->hook.original;
    else if (may_simulate || must_see(function))
        handler = hook_full;
    else if (rules_name(id))
        handler = counter ? hook_count : hook_full;
    if (counter)
        entry->hook.counter = counter;
    atomic_store_explicit(&entry->hook.handler, handler, memory_order_release);
}

static void route_module(struct module *module)
{
    for (size_t index = 0; index < module->entry_count; index++)
        if (!module->entries[index].problem)
            route(&module->entries[index]);
}

void configuration_reroute(void)
{
    FOR_EACH_MODULE (module)
        route_module(module);
}

/* What no rule names is still needed when the device is simulated, or when calls are watched. */
static void check_whole(const struct module *module)
{
    struct function_set all = {};
    struct error err;

    for (unsigned function = 0; function < FUNCTION_COUNT; function++)
        if (!(catalog_functions[function].traits & TRAIT_UNLISTED))
            function_set_add(&all, function);
    if (module_intercepts(module, &all, &err))
        return;
    if (!module_has_hooks(module) && (device_may_be_simulated() || watched & WATCH_RESOURCES))
        process_fail(&err);
    notice("%s", err.message);
}

void configuration_ask(enum watch watch)
{
    if (is_asked && configuration_watches(watch))
        return;
    configuration_lock();

    bool saw_all = is_asked && watched & WATCH_ALL;

    watched |= watch;
    if (!atomic_exchange(&is_asked, true))
        FOR_EACH_MODULE (module)
            check_whole(module);
    if (!saw_all)
        configuration_reroute();
    configuration_unlock();
}

static void check_rule(const struct live_rule *live, void *module)
{
    struct error err;

    if (!module_intercepts(module, &live->rule.functions, &err))
        process_fail(&err);
}

static void attached(struct module *module)
{
    if (process_tally)
        process_tally->has_gpu_library = true;
    device_note_module(module);
    rules_each(RULE_FROM_ANYWHERE, check_rule, module);
    if (is_asked)
        check_whole(module);
    route_module(module);
}

static int scan_inside_loader(struct dl_phdr_info *, size_t, void *)
{
    struct error err;

    configuration_lock();
    if (!modules_scan(attached, &err) && is_asked)
        process_fail(&err);
    configuration_unlock();
    return 1;
}

/* The loader's lock is recursive, and comes before ours: a thread that holds it can make a call. */
void configuration_scan(void)
{
    dl_iterate_phdr(scan_inside_loader, nullptr);
}

static bool can_serve(const struct spec *spec, struct error *err)
{
    FOR_EACH_MODULE (module)
        for (size_t index = 0; index < spec->rule_count; index++)
            if (!module_intercepts(module, &spec->rules[index].functions, err))
                return false;
    return true;
}

bool configuration_add_rules(struct spec *spec, enum rule_origin origin, struct error *err)
{
    enum rule_origin replaced = origin == RULE_FROM_CONTROL ? RULE_FROM_SPEC | origin : 0;

    configuration_lock();

    bool is_added = can_serve(spec, err) && rules_have_room(spec, replaced, err);

    if (is_added) {
        if (spec_is_random(spec))
            process_choose_seed(origin == RULE_FROM_SPEC);
        rules_each(replaced, summary_say, nullptr);
        rules_replace(replaced, spec, origin);
        if (!(watched & WATCH_ALL))
            configuration_reroute();
    }
    configuration_unlock();
    spec_free(spec);
    if (is_added)
        configuration_ask(WATCH_NOTHING);
    return is_added;
}

void configuration_remove_rules(enum rule_origin origins)
{
    configuration_lock();
    rules_replace(origins, &(struct spec){}, origins);
    configuration_unlock();
}
