#include "sweep/plan.h"

#include <fnmatch.h>

enum { TIER_FIRST, TIER_OTHER_KIND, TIER_LATER_CALL, TIER_THOROUGH };

static void planned_trial_free(void *data)
{
    struct planned_trial *planned = data;

    g_free(planned->spec);
    g_ptr_array_unref(planned->stack);
    g_free(planned);
}

static bool is_sticky_code(const struct function *function, int code)
{
    const struct status *status = catalog_find_status(function->library, code);

    return status && status->sticky;
}

/* `option` is empty, or starts with a colon. */
static void add_with(GPtrArray *plan, struct planned_trial trial, unsigned tier, const char *option)
{
    const struct function *function = site_function(trial.total->site);
    GString *spec = g_string_new(nullptr);

    g_string_printf(spec, "%s:%" PRIu64 "%s:", function_name(function), trial.call,
                    trial.persists ? "+" : "");
    /* A library's own code says nothing of the context. */
    if (trial.is_sticky && !is_sticky_code(function, trial.error))
        g_string_append(spec, "fatal");
    else
        g_string_append_printf(spec, "%d", trial.error);
    g_string_append_printf(spec, ":site=" SITE_ID_FORMAT "%s", trial.total->site->id, option);
    if (trial.rank != NO_RANK)
        g_string_append_printf(spec, ":rank=%d", trial.rank);
    trial.spec = g_string_free(spec, FALSE);
    trial.is_sticky |= is_sticky_code(function, trial.error);
    trial.stack = g_ptr_array_ref(trial.stack);
    trial.tier = tier;
    g_ptr_array_add(plan, g_memdup2(&trial, sizeof trial));
}

static void add(GPtrArray *plan, struct planned_trial trial, unsigned tier)
{
    add_with(plan, trial, tier, "");
}

static void add_sticky(GPtrArray *plan, struct planned_trial trial)
{
    const struct function *function = site_function(trial.total->site);

    if (is_sticky_code(function, trial.error))
        return;
    trial.error = function_library(function)->fatal;
    trial.is_sticky = true;
    add(plan, trial, TIER_OTHER_KIND);
}

static void add_other_kinds(GPtrArray *plan, const struct planned_trial *first)
{
    const struct site_record *site = first->total->site;
    const struct function *function = site_function(site);
    struct planned_trial trial = *first;

    if (function->traits & (TRAIT_WAIT | TRAIT_COPY))
        add_sticky(plan, trial);
    if (function->traits & TRAIT_ALLOC) {
        struct planned_trial persistent = *first;

        persistent.persists = true;
        add(plan, persistent, TIER_OTHER_KIND);
    }
    if (first->error != function->errors[0]) {
        trial.error = function->errors[0];
        add(plan, trial, TIER_OTHER_KIND);
    }
    if ((function->traits & TRAIT_COLLECTIVE) && first->rank != NO_RANK) {
        trial.error = STATUS_ncclRemoteError;
        add_with(plan, trial, TIER_OTHER_KIND, ":async");
    }
    if (site->counts.early_query) {
        trial.call = site->counts.early_query;
        trial.error = function_library(function)->pending;
        add(plan, trial, TIER_OTHER_KIND);
    }
}

static bool is_tried_as_another_kind(const struct function *function, int error)
{
    const struct library *library = function_library(function);

    return error == library->pending ||
           (error == library->fatal && is_sticky_code(function, error) &&
            (function->traits & (TRAIT_ALLOC | TRAIT_WAIT | TRAIT_COPY)));
}

static void add_thorough(GPtrArray *plan, const struct planned_trial *first, uint64_t calls)
{
    const struct function *function = site_function(first->total->site);
    struct planned_trial trial = *first;

    for (trial.call = 3; trial.call <= MIN(calls, THOROUGH_CALL_LIMIT); trial.call++)
        add(plan, trial, TIER_THOROUGH);
    trial.call = calls;
    if (calls > THOROUGH_CALL_LIMIT)
        add(plan, trial, TIER_THOROUGH);
    trial.call = 1;
    for (unsigned index = 1; index < function->error_count; index++) {
        trial.error = function->errors[index];
        if (trial.error != first->error && !is_tried_as_another_kind(function, trial.error))
            add(plan, trial, TIER_THOROUGH);
    }
    if (!function_does_work(function) && !function->releases && !(function->traits & TRAIT_WAIT))
        add_with(plan, *first, TIER_THOROUGH, ":poison");
    if (function->traits & TRAIT_ALLOC)
        add_sticky(plan, *first);
}

/* The stack that is shown ends at main(), so exit() is looked for one frame at a time. */
static bool runs_after_main(const struct site_total *total, struct symbols *symbols)
{
    static const char *const exits[] = {"exit", "__GI_exit", "__run_exit_handlers", nullptr};

    for (unsigned index = 0; index < total->site->depth; index++) {
        const struct recorded_frame *frame = &total->site->frames[index];

        if (!module_is_c_library(recording_module(total->process, frame)))
            continue;

        g_autoptr(GPtrArray) named = recording_name_frames(total->process, symbols, frame, 1);
        const char *function = ((const struct frame *)named->pdata[named->len - 1])->function;

        if (function && g_strv_contains(exits, function))
            return true;
    }
    return false;
}

static int likely_error(const struct site_total *total, struct symbols *symbols)
{
    const struct function *function = site_function(total->site);

    return function->library == LIBRARY_RUNTIME && runs_after_main(total, symbols)
               ? STATUS_cudaErrorCudartUnloading
               : function->errors[0];
}

/* How many calls a site can be counted on to get in one process. */
static uint64_t dependable_calls(const struct baseline *baseline, const struct site_total *total)
{
    const struct site_total *again =
        recordings_total(baseline->again->recordings, total->rank, total->site->id);

    if (!function_repeats_alike(site_function(total->site)) || !again)
        return 1;
    return MIN(total->site->counts.calls, again->site->counts.calls);
}

static void add_site(GPtrArray *plan, struct planned_trial first, uint64_t calls, enum depth depth)
{
    struct planned_trial second = first;

    add(plan, first, TIER_FIRST);
    if (depth == DEPTH_QUICK)
        return;
    add_other_kinds(plan, &first);
    second.call = 2;
    if (calls > 1)
        add(plan, second, TIER_LATER_CALL);
    if (depth == DEPTH_THOROUGH)
        add_thorough(plan, &first, calls);
}

static bool matches_any(char **globs, const char *name)
{
    for (char **glob = globs; glob && *glob; glob++)
        if (name && fnmatch(*glob, name, 0) == 0)
            return true;
    return false;
}

/* A site belongs to the module that makes the call. */
static const char *reason_to_skip(const struct site_total *total, const GPtrArray *stack,
                                  const struct plan_options *options)
{
    const struct frame *caller = stack->len > 0 ? stack->pdata[0] : nullptr;
    const char *module = caller ? caller->module : nullptr;

    if (!function_set_has(&options->functions, total->site->function))
        return "its function was not chosen";
    if ((options->modules && !matches_any(options->modules, module)) ||
        matches_any(options->skipped_modules, module))
        return "its module was not chosen";
    if (total->events & 1 << EVENT_UNMODELLED)
        return "the simulated device does not model it";
    if (total->site->counts.failures >= total->site->counts.calls)
        return "it fails in the clean run too";
    return nullptr;
}

/* Lists a site once, whichever ranks have it. Returns whether it was new. */
static bool list_site(GHashTable *listed, const struct planned_trial *first, const char *skipped,
                      const char *test, struct sweep *sweep)
{
    const struct site_record *record = first->total->site;
    struct site *site = g_hash_table_lookup(listed, &record->id);
    bool is_new = !site;

    if (is_new) {
        site = sweep_add_site(sweep);
        *site = (struct site){.id = g_strdup_printf(SITE_ID_FORMAT, record->id),
                              .function = g_strdup(function_name(site_function(record))),
                              .test = g_strdup(test),
                              .stack = g_ptr_array_ref(first->stack),
                              .skipped = g_strdup(skipped)};
        g_hash_table_insert(listed, (void *)&record->id, site);
    }
    site->calls += first->total->calls;
    return is_new;
}

/* The digest is a sum, so that the order in which threads came to their sites does not matter. */
static void digest_add(struct sweep *sweep, const struct planned_trial *first, enum depth depth)
{
    uint64_t digest = sweep->plan ? g_ascii_strtoull(sweep->plan, nullptr, 16) : 0;

    g_free(sweep->plan);
    sweep->plan = g_strdup_printf("%016" PRIx64, digest + first->total->key * (2 * depth + 1));
}

static int compare_tiers(const void *left, const void *right)
{
    return (int)(*(struct planned_trial *const *)left)->tier -
           (int)(*(struct planned_trial *const *)right)->tier;
}

GPtrArray *plan_make(const struct baseline *baseline, const struct plan_options *options,
                     struct symbols *symbols, const char *test, struct sweep *sweep)
{
    const struct recordings *recordings = baseline->clean->recordings;
    GPtrArray *plan = g_ptr_array_new_with_free_func(planned_trial_free);
    g_autoptr(GHashTable) listed = g_hash_table_new(g_int64_hash, g_int64_equal);

    for (unsigned index = 0; index < recordings->totals->len; index++) {
        const struct site_total *total = recordings->totals->pdata[index];

        if ((site_function(total->site)->traits & (TRAIT_UNLISTED | TRAIT_NO_STATUS)) ||
            (options->rank != NO_RANK && total->rank != options->rank))
            continue;

        g_autoptr(GPtrArray) stack = recording_name_site(total->process, symbols, total->site);
        const char *skipped = reason_to_skip(total, stack, options);
        struct planned_trial first = {.total = total,
                                      .stack = stack,
                                      .rank = recordings->has_ranks ? MAX(total->rank, NO_RANK)
                                                                    : NO_RANK,
                                      .call = 1};
        bool is_new = list_site(listed, &first, skipped, test, sweep);

        if (skipped || (!is_new && options->depth == DEPTH_QUICK))
            continue;
        digest_add(sweep, &first, options->depth);
        if (options->shard_count && total->site->id % options->shard_count != options->shard - 1)
            continue;
        first.error = likely_error(total, symbols);
        add_site(plan, first, dependable_calls(baseline, total), options->depth);
    }
    g_ptr_array_sort(plan, compare_tiers);
    return plan;
}

/* Code that retries an allocation may take a lost context for a full device. */
void plan_follow_recovery(GPtrArray *plan, const struct planned_trial *planned,
                          const struct plan_options *options)
{
    if (options->depth == DEPTH_NORMAL && planned->tier == TIER_FIRST &&
        (site_function(planned->total->site)->traits & TRAIT_ALLOC))
        add_sticky(plan, *planned);
}
