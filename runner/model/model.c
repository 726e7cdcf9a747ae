#include "model/model.h"

#include "model/schema.h"

#include <string.h>

const char *const verdict_names[] = {
    [VERDICT_INCONCLUSIVE] = "inconclusive",
    [VERDICT_NOT_REACHED] = "not-reached",
    [VERDICT_REPORTED] = "reported",
    [VERDICT_ABORTED] = "aborted",
    [VERDICT_RECOVERED] = "recovered",
    [VERDICT_IGNORED] = "ignored",
    [VERDICT_CRASHED] = "crashed",
    [VERDICT_TERMINATED] = "terminated",
    [VERDICT_HUNG] = "hung",
    [VERDICT_UNPROVEN] = "unproven",
    nullptr,
};

const char *const finding_kind_names[] = {
    [FINDING_IGNORED] = "ignored",
    [FINDING_EXIT_ZERO] = "exit-zero",
    [FINDING_SILENT] = "silent",
    [FINDING_CRASHED] = "crashed",
    [FINDING_TERMINATED] = "terminated",
    [FINDING_HUNG] = "hung",
    [FINDING_LEAK] = "leak",
    [FINDING_STALE_ERROR] = "stale-error",
    [FINDING_BAD_HANDLE] = "bad-handle",
    [FINDING_UNBALANCED] = "unbalanced",
    [FINDING_MISREPORTED] = "misreported",
    [FINDING_CHANGED_RESULT] = "changed-result",
    [FINDING_LASTING_DAMAGE] = "lasting-damage",
    [FINDING_DEAD_RETRY] = "dead-retry",
    [FINDING_FORBIDDEN_EXIT] = "forbidden-exit",
    [FINDING_ABORTED] = "aborted",
    [FINDING_REPORTED] = "reported",
    [FINDING_RECOVERED] = "recovered",
    [FINDING_NOT_REACHED] = "not-reached",
    [FINDING_INCONCLUSIVE] = "inconclusive",
    [FINDING_UNPROVEN] = "unproven",
    [FINDING_NORMAL_STATUS] = "normal-status",
    nullptr,
};

const char *const gap_kind_names[] = {
    [GAP_INTERRUPTED] = "interrupted",
    [GAP_BUDGET] = "budget",
    [GAP_SHARD_MISSING] = "shard-missing",
    [GAP_CLEAN_RUN_FAILED] = "clean-run-failed",
    [GAP_LIMIT] = "limit",
    [GAP_NOT_INTERCEPTED] = "not-intercepted",
    [GAP_OTHER] = "other",
    nullptr,
};

const char *const engine_names[] = {[ENGINE_RESTART] = "restart", [ENGINE_FORK] = "fork", nullptr};
const char *const mode_names[] = {[MODE_SWEEP] = "sweep", [MODE_CHAOS] = "chaos", nullptr};

struct sweep *sweep_new(void)
{
    return object_new(&sweep_schema);
}

void sweep_free(struct sweep *sweep)
{
    object_free(sweep);
}

struct trial *trial_new(void)
{
    return object_new(&trial_schema);
}

struct trial *trial_copy(const struct trial *trial)
{
    return object_copy(&trial_schema, trial);
}

void trial_free(struct trial *trial)
{
    object_free(trial);
}

struct clean_run *sweep_add_clean_run(struct sweep *sweep)
{
    return object_add(sweep->clean_runs, &clean_run_schema);
}

struct site *sweep_add_site(struct sweep *sweep)
{
    return object_add(sweep->sites, &site_schema);
}

struct gpu_call *sweep_add_call(struct sweep *sweep)
{
    return object_add(sweep->calls, &gpu_call_schema);
}

struct rank_state *trial_add_rank(struct trial *trial)
{
    return object_add(trial->ranks, &rank_state_schema);
}

struct injected_fault *trial_add_fault(struct trial *trial)
{
    return object_add(trial->faults, &injected_fault_schema);
}

struct finding *finding_add(GPtrArray *list, enum finding_kind kind, const char *format, ...)
{
    struct finding *finding = object_add(list, &finding_schema);
    va_list arguments;

    finding->kind = kind;
    va_start(arguments, format);
    finding->message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return finding;
}

struct location *finding_add_location(struct finding *finding, GPtrArray *stack,
                                      const char *message)
{
    struct location *location = object_add(finding->locations, &location_schema);

    location->message = g_strdup(message);
    location->stack = stack;
    return location;
}

void sweep_add_gap(struct sweep *sweep, enum gap_kind kind, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    for (unsigned i = 0; i < sweep->gaps->len; i++) {
        const struct gap *known = sweep->gaps->pdata[i];

        if (known->kind == kind && strcmp(known->message, message) == 0)
            return;
    }

    struct gap *gap = object_add(sweep->gaps, &gap_schema);

    gap->kind = kind;
    gap->message = g_steal_pointer(&message);
}

void sweep_add_unmodelled(struct sweep *sweep, const char *function)
{
    if (!g_ptr_array_find_with_equal_func(sweep->unmodelled, function, g_str_equal, nullptr))
        g_ptr_array_add(sweep->unmodelled, g_strdup(function));
}

bool sweep_has_gap(const struct sweep *sweep, enum gap_kind kind)
{
    for (unsigned i = 0; i < sweep->gaps->len; i++)
        if (((const struct gap *)sweep->gaps->pdata[i])->kind == kind)
            return true;
    return false;
}

bool sweep_is_partial(const struct sweep *sweep)
{
    return sweep_has_gap(sweep, GAP_INTERRUPTED) || sweep_has_gap(sweep, GAP_BUDGET) ||
           sweep_has_gap(sweep, GAP_SHARD_MISSING);
}

bool sweep_covers_all(const struct sweep *sweep)
{
    for (unsigned i = 0; i < sweep->trials->len; i++)
        if (!trial_was_judged(sweep->trials->pdata[i]))
            return false;
    return sweep->mode == MODE_SWEEP && sweep->shard == 0 && sweep->gaps->len == 0 &&
           sweep->trials->len > 0 && !sweep->narrowed;
}

bool trial_was_judged(const struct trial *trial)
{
    return trial->verdict != VERDICT_NOT_REACHED && trial->verdict != VERDICT_INCONCLUSIVE &&
           trial->verdict != VERDICT_UNPROVEN;
}

const struct location *finding_cause(const struct finding *finding)
{
    for (unsigned i = 0; i < finding->locations->len; i++) {
        const struct location *location = finding->locations->pdata[i];

        if (location->is_cause && stack_user_frame(location->stack))
            return location;
    }
    return nullptr;
}
