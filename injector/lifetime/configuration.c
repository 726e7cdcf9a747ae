#include "lifetime/configuration.h"

#include "base/lock.h"
#include "base/notice.h"
#include "base/process.h"
#include "device/device.h"
#include "intercept/modules.h"
#include "rules/summary.h"

/* What no rule names is still needed when the device is simulated, or when calls are watched. */
static void check_whole(const struct module *module, unsigned watches)
{
    struct function_set all = {};
    struct error err;

    for (unsigned function = 0; function < FUNCTION_COUNT; function++)
        if (!(catalog_functions[function].traits & TRAIT_UNLISTED))
            function_set_add(&all, function);
    if (module_intercepts(module, &all, &err))
        return;
    if (!module_has_hooks(module) && (device_may_be_simulated() || watches & WATCH_RESOURCES))
        process_fail(&err);
    notice("%s", err.message);
}

void configuration_ask(unsigned watches)
{
    if (!routes_watches(WATCH_ASKED)) {
        lock_take(LOCK_ROUTES);
        FOR_EACH_MODULE (module)
            check_whole(module, watches);
        lock_release(LOCK_ROUTES);
    }
    routes_watch(WATCH_ASKED | watches);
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
    if (routes_watches(WATCH_ASKED))
        check_whole(module, routes_watches(WATCH_RESOURCES) ? WATCH_RESOURCES : 0);
    routes_add_module(module);
}

static void refused(const struct error *err)
{
    if (routes_watches(WATCH_ASKED))
        process_fail(err);
}

void configuration_start(void)
{
    modules_start(attached, refused);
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

    lock_take(LOCK_ROUTES);

    bool is_added = can_serve(spec, err) && rules_have_room(spec, replaced, err);

    if (is_added) {
        if (spec_is_random(spec))
            process_choose_seed(origin == RULE_FROM_SPEC);
        rules_each(replaced, summary_say, nullptr);
        rules_replace(replaced, spec, origin);
    }
    lock_release(LOCK_ROUTES);
    spec_free(spec);
    if (is_added)
        configuration_ask(0);
    return is_added;
}

void configuration_remove_rules(enum rule_origin origins)
{
    lock_take(LOCK_ROUTES);
    rules_replace(origins, &(struct spec){}, origins);
    lock_release(LOCK_ROUTES);
}
