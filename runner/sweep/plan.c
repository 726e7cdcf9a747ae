#include "sweep/plan.h"

#include "hash.h"
#include "sweep/targets.h"

#include <fnmatch.h>

/* How many faults one trial may have. */
static const unsigned fault_limits[] = {
    [DEPTH_QUICK] = 1, [DEPTH_NORMAL] = 2, [DEPTH_THOROUGH] = 4};

static void planned_trial_free(void *data)
{
    struct planned_trial *planned = data;

    g_free(planned->spec);
    g_ptr_array_unref(planned->target.stack);
    g_free(planned);
}

/* `earlier` is the trial whose faults lead to `target`, or NULL. */
static void add_trial(struct plan *plan, const struct target *target, const struct kind *kind,
                      const struct injection *injection, const struct planned_trial *earlier)
{
    GString *spec = g_string_new(nullptr);
    struct planned_trial planned = {.target = *target,
                                    .kind = earlier ? "second-fault" : kind->name,
                                    .tier = kind->tier,
                                    .error = injection->error,
                                    .call = injection->call,
                                    .faults = earlier ? earlier->faults + 1 : 1};

    g_string_printf(spec, "%s%s%s:%" PRIu64 ":", earlier ? earlier->spec : "", earlier ? "," : "",
                    function_name(target->function), injection->call);
    if (injection->word)
        g_string_append(spec, injection->word);
    else
        g_string_append_printf(spec, "%d", injection->error);
    g_string_append_printf(spec, ":site=" SITE_ID_FORMAT, target->site);
    if (injection->option)
        g_string_append_printf(spec, ":%s", injection->option);
    if (target->rank != NO_RANK)
        g_string_append_printf(spec, ":rank=%d", target->rank);
    planned.spec = g_string_free(spec, FALSE);
    g_ptr_array_ref(target->stack);
    g_ptr_array_add(plan->trials, g_memdup2(&planned, sizeof planned));
}

struct choice {
    unsigned tiers; /* a bit for each */
    bool is_ours;   /* this shard's */
    const struct planned_trial *earlier;
    uint64_t call;        /* 0 for the first */
    bool applies, is_new; /* the answer: some kind does, and some trial is no repeat */
};

static void add_kinds(struct plan *plan, const struct target *target, struct choice *choice)
{
    bool is_thorough = plan->options->depth == DEPTH_THOROUGH;

    for (const struct kind *kind = kinds; kind->choose; kind++) {
        const struct injection plain = {MAX(choice->call, 1), .error = target->error};
        struct injection injection = plain;
        uint64_t key = is_thorough ? hash_text(hash_step(target->site, (uint64_t)target->rank),
                                               plan->test ? plan->test : "")
                                   : target->path;

        if (!(choice->tiers >> kind->tier & 1) || kind->is_for_scripts != target->is_scripted ||
            !kind->choose(target, 0, &(struct injection){plain.call, .error = plain.error}))
            continue;
        choice->applies = true;
        if (!g_hash_table_add(
                plan->tried, GSIZE_TO_POINTER(hash_step(hash_step(key, kind - kinds), plain.call))))
            continue;
        choice->is_new = true;
        for (unsigned number = 0; choice->is_ours && kind->choose(target, number, &injection);
             number++, injection = plain)
            add_trial(plan, target, kind, &injection, choice->earlier);
    }
}

static bool matches_any(char **globs, const char *name)
{
    for (char **glob = globs; glob && *glob; glob++)
        if (name && fnmatch(*glob, name, 0) == 0)
            return true;
    return false;
}

/* A site belongs to the module that makes the call. */
static const char *reason_to_skip(const struct plan_options *options,
                                  const struct site_total *total, const GPtrArray *stack)
{
    const struct frame *caller = stack->len > 0 ? stack->pdata[0] : nullptr;
    const char *module = caller ? caller->module : nullptr;

    if (site_function(total->site)->traits & TRAIT_CANNOT_FAIL)
        return "it cannot fail";
    if (!function_set_has(&options->functions, total->site->function))
        return "its function was not chosen";
    if ((options->modules && !matches_any(options->modules, module)) ||
        matches_any(options->skipped_modules, module))
        return "its module was not chosen";
    if (options->changes && !changes_touch(options->changes, stack))
        return SKIPPED_UNCHANGED;
    if (total->events & 1 << EVENT_UNMODELLED)
        return "the simulated device does not model it";
    if (total->site->counts.failures >= total->site->counts.calls)
        return "it fails in the clean run too";
    return nullptr;
}

static struct site *list_site(const struct plan *plan, const struct target *target)
{
    struct site *site = sweep_add_site(plan->sweep);

    *site = (struct site){.id = g_strdup_printf(SITE_ID_FORMAT, target->site),
                          .function = g_strdup(function_name(target->function)),
                          .test = g_strdup(plan->test),
                          .stack = g_ptr_array_ref(target->stack)};
    return site;
}

/* The digest is a sum, so that the order in which threads came to their sites does not matter. */
static void digest_add(struct sweep *sweep, uint64_t key, enum depth depth)
{
    uint64_t digest = sweep->plan ? g_ascii_strtoull(sweep->plan, nullptr, 16) : 0;

    g_free(sweep->plan);
    sweep->plan = g_strdup_printf("%016" PRIx64, digest + key * (2 * depth + 1));
}

/* Returns why the site has no trial, or NULL. */
static const char *plan_site(struct plan *plan, const struct site_total *total,
                             const struct target *target, bool is_listed)
{
    static const unsigned tiers[] = {[DEPTH_QUICK] = 1 << TIER_FIRST,
                                     [DEPTH_NORMAL] = (1 << TIER_THOROUGH) - 1,
                                     [DEPTH_THOROUGH] = -1};
    const struct plan_options *options = plan->options;
    const char *skipped = reason_to_skip(options, total, target->stack);
    struct choice choice = {tiers[options->depth],
                            .is_ours = !options->shard_count ||
                                       target->path % options->shard_count == options->shard - 1};

    if (skipped || (is_listed && options->depth == DEPTH_QUICK))
        return skipped;
    if (!recordings_total(plan->baseline->again->recordings, total->rank, target->site))
        return "only one of the two clean runs reached it";
    digest_add(plan->sweep, total->key, options->depth);
    if (!target->is_unscripted || options->depth == DEPTH_THOROUGH)
        add_kinds(plan, target, &choice);
    if (!choice.applies)
        return "a Python package makes the call, and no script can meet its failure alone";
    return choice.is_new ? nullptr : "another site takes the same path through your code";
}

static bool is_never_tried(const struct function *function)
{
    return function->traits & (TRAIT_UNLISTED | TRAIT_NO_STATUS);
}

static int compare_tiers(const void *left, const void *right)
{
    return (int)(*(struct planned_trial *const *)left)->tier -
           (int)(*(struct planned_trial *const *)right)->tier;
}

void plan_make(struct plan *plan)
{
    const struct recordings *recordings = plan->baseline->clean->recordings;
    g_autoptr(GArray) targets =
        targets_describe(recordings, plan->baseline->again->recordings, plan->symbols);
    g_autoptr(GHashTable) listed = g_hash_table_new(nullptr, nullptr);

    plan->trials = g_ptr_array_new_with_free_func(planned_trial_free);
    for (unsigned index = 0; index < targets->len; index++) {
        const struct site_total *total = recordings->totals->pdata[index];
        const struct target *target = &g_array_index(targets, struct target, index);

        if (is_never_tried(target->function) ||
            (plan->options->rank != NO_RANK && total->rank != plan->options->rank))
            continue;

        /* A site is listed once, whichever ranks have it. */
        struct site *site = g_hash_table_lookup(listed, GSIZE_TO_POINTER(target->site));
        const char *skipped = plan_site(plan, total, target, site);

        if (!site) {
            site = list_site(plan, target);
            site->skipped = g_strdup(skipped);
            g_hash_table_insert(listed, GSIZE_TO_POINTER(target->site), site);
        }
        site->calls += total->calls;
    }
    g_ptr_array_sort(plan->trials, compare_tiers);
}

static bool allocates_again(const struct recordings *recordings)
{
    for (unsigned index = 0; index < recordings->totals->len; index++) {
        const struct site_record *site =
            ((const struct site_total *)recordings->totals->pdata[index])->site;

        if ((site_function(site)->traits & TRAIT_ALLOC) && site->counts.calls_after_fault > 0)
            return true;
    }
    return false;
}

/* The calls that only a failure leads to are the least tested of all. */
static void add_second_faults(struct plan *plan, const struct planned_trial *planned,
                              const struct recordings *recordings)
{
    for (unsigned index = 0; index < recordings->totals->len; index++) {
        const struct site_total *total = recordings->totals->pdata[index];
        const struct function *function = site_function(total->site);

        if (total->site->counts.calls_after_fault < total->site->counts.calls ||
            is_never_tried(function) ||
            baseline_total(plan->baseline, total->process, total->site->id) ||
            !function_repeats_alike(function) ||
            ((function->traits & TRAIT_CLEANS_UP) && plan->options->depth != DEPTH_THOROUGH))
            continue;

        struct target target = target_describe(recordings, total, plan->symbols);
        struct choice choice = {1 << TIER_FIRST, true, .earlier = planned};

        const struct frame *own = stack_user_frame(target.stack);
        /* A package's own threads, and its destructors once the script has ended. */
        bool is_unscripted = planned->target.is_scripted && (!own || own->foreign);

        if (!is_unscripted && !reason_to_skip(plan->options, total, target.stack))
            add_kinds(plan, &target, &choice);
        if (choice.is_new)
            list_site(plan, &target);
        g_ptr_array_unref(target.stack);
    }
}

void plan_follow(struct plan *plan, const struct planned_trial *planned,
                 const struct outcome *outcome, const struct trial *trial)
{
    if (trial->findings->len > 0 || trial->verdict == VERDICT_INCONCLUSIVE ||
        trial->verdict == VERDICT_NOT_REACHED)
        return;
    if (plan->options->depth == DEPTH_NORMAL &&
        (!planned->kind || planned->tier == TIER_LATER_CALL) &&
        allocates_again(outcome->recordings))
        add_kinds(plan, &planned->target,
                  &(struct choice){1 << TIER_FOLLOW_UP, true, .call = planned->call});
    if (planned->faults < fault_limits[plan->options->depth])
        add_second_faults(plan, planned, outcome->recordings);
}
