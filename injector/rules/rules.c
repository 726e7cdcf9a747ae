#include "rules/rules.h"

#include "base/process.h"
#include "intercept/routes.h"
#include "rules/filter.h"
#include "rules/screen.h"

#include <stdlib.h>

constexpr int MAX_LIVE_RULES = COUNT_LIMIT;
/* In `options_of`, beside the OPTION_* bits. */
constexpr int HAS_RULE = 1 << 30;

#define UNLOCKED PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP

static pthread_rwlock_t lock = UNLOCKED;
static struct live_rule *rules[MAX_LIVE_RULES];
static size_t rule_count;

static atomic_uint options_of[FUNCTION_COUNT];
static atomic_bool was_nested[FUNCTION_COUNT];

atomic_uint rules_pause_depth;

bool rules_have_room(const struct spec *spec, enum rule_origin replaced, struct error *err)
{
    size_t count = spec->rule_count;

    for (size_t index = 0; index < rule_count; index++)
        count += !(rules[index]->origin & replaced);
    return count <= MAX_LIVE_RULES ||
           error_set(err, "at most %d rules can be in force at once", MAX_LIVE_RULES);
}

static void drop(enum rule_origin origins, struct function_set *changed)
{
    size_t kept = 0;

    for (size_t index = 0; index < rule_count; index++) {
        struct live_rule *live = rules[index];

        if (!(live->origin & origins)) {
            rules[kept++] = live;
            continue;
        }
        function_set_join(changed, &live->reach);
        count_close(&live->count);
        rule_free(&live->rule);
        free(live);
    }
    rule_count = kept;
}

static void add(struct spec *spec, enum rule_origin origin, struct function_set *changed)
{
    bool is_tallied =
        origin == RULE_FROM_SPEC && process_tally && tally_is_for(process_tally, spec);

    for (size_t index = 0; index < spec->rule_count; index++) {
        struct live_rule *live = process_allocate(sizeof *live);

        *live = (struct live_rule){
            .rule = spec->rules[index],
            .reach = spec->rules[index].functions,

            .origin = origin,
            .position = index,
            .tallied = is_tallied ? &process_tally->rules[index] : nullptr,
            .thread = pthread_self(),
        };
        count_open(&live->count);
        firing_restart(live);
        screen_add_upsetting(&live->reach, live->rule.options);
        if (live->rule.options & OPTIONS_OF_SHORTAGE)
            shortage_add_functions(&live->reach);
        function_set_join(changed, &live->reach);
        rules[rule_count++] = live;
    }
    spec->rule_count = 0;
}

static void summarise(enum function_id function)
{
    struct counter *counter = nullptr;
    unsigned options = 0, count = 0;

    for (size_t index = 0; index < rule_count; index++) {
        if (function_set_has(&rules[index]->reach, function)) {
            options |= rules[index]->rule.options | HAS_RULE;
            counter = rules[index]->count.counter;
            count++;
        }
    }
    atomic_store_explicit(&options_of[function], options, memory_order_release);
    if (options & (OPTION_NESTED | OPTIONS_OF_SHORTAGE) || screen_is_upset_by(function))
        counter = nullptr;
    else if (count > 1 || options & OPTION_FILTERS)
        counter = screen_suits(function, options, count) ? &hook_screened : nullptr;
    routes_set_rules(function, count > 0, counter);
}

void rules_replace(enum rule_origin replaced, struct spec *spec, enum rule_origin origin)
{
    struct function_set changed = {};

    pthread_rwlock_wrlock(&lock);
    screen_forget_all();
    drop(replaced, &changed);
    add(spec, origin, &changed);
    FOR_EACH_FUNCTION (function, &changed)
        summarise(function);
    pthread_rwlock_unlock(&lock);
    routes_update();
}

void rules_each(enum rule_origin origins, void (*visit)(const struct live_rule *, void *data),
                void *data)
{
    pthread_rwlock_rdlock(&lock);
    for (size_t index = 0; index < rule_count; index++)
        if (rules[index]->origin & origins)
            visit(rules[index], data);
    pthread_rwlock_unlock(&lock);
}

bool rules_saw_nested(const struct rule *rule)
{
    FOR_EACH_FUNCTION (function, &rule->functions)
        if (was_nested[function])
            return true;
    return false;
}

static bool is_screened(const struct invocation *invocation)
{
    const struct hook *hook = &invocation->entry->hook;

    return !invocation->nested && hook->handler == hook_count && hook->counter == &hook_screened;
}

bool rules_select(struct invocation *invocation, struct selection *selection)
{
    unsigned function = invocation->call.symbol->function, options = options_of[function];
    bool has_fired = false, is_short = false;
    struct screening screening;
    struct facts facts;

    if (options == 0 || rules_pause_depth > 0)
        return false;
    if (invocation->nested)
        raise_flag(&was_nested[function]);
    if (invocation->nested && !(options & OPTION_NESTED))
        return false;
    filter_gather(&facts, invocation, options);
    screening.rule_count = screening.passed = 0;
    pthread_rwlock_rdlock(&lock);
    for (size_t index = 0; index < rule_count; index++) {
        struct live_rule *live = rules[index];

        if (invocation->nested && !(live->rule.options & OPTION_NESTED))
            continue;
        if (live->rule.options & OPTIONS_OF_SHORTAGE &&
            shortage_holds(&live->shortage, invocation)) {
            is_short = true;
            continue;
        }
        if (!function_set_has(&live->rule.functions, function))
            continue;

        bool passes = filter_passes(live, &facts);
        uint64_t number = passes ? firing_count(live) : 0;

        screening_add(&screening, live, passes);
        if (!passes)
            raise_flag(&live->was_filtered);
        else if (number && has_fired)
            raise_flag(&live->was_overtaken);
        else if (number)
            has_fired = firing_begin(live, invocation, number, selection);
    }
    /* The facts are those that the rules needed before they were locked. */
    if (is_screened(invocation) && options == options_of[function] &&
        screening.rule_count <= SCREEN_MAX_RULES)
        screen_learn(invocation, &screening, facts.device);
    pthread_rwlock_unlock(&lock);
    if (is_short && !has_fired)
        *selection = (struct selection){
            .fault.error = catalog_functions[function].full_device,
            .fault.is_echo = true,
        };
    return has_fired || is_short;
}

void rules_count_earlier_calls(uint64_t calls)
{
    for (size_t index = 0; index < rule_count; index++)
        if (rules[index]->origin == RULE_FROM_SPEC && rules[index]->position == 0)
            count_restart(&rules[index]->count, calls);
}

void rules_after_fork_in_child(void)
{
    /* Threads that the child does not have may have been reading. */
    lock = (pthread_rwlock_t)UNLOCKED;
    firing_after_fork_in_child();
    screen_forget_all();
    for (size_t index = 0; index < rule_count; index++)
        firing_restart(rules[index]);
}
