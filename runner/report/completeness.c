#include "report/completeness.h"

bool trial_is_in_doubt(const struct sweep *sweep, const struct trial *trial)
{
    /* A chaos run in which no fault happened to fire is only a wasted draw. */
    bool is_wasted_draw = sweep->mode == MODE_CHAOS && trial->verdict == VERDICT_NOT_REACHED;

    return !trial_was_judged(trial) && !trial->accepted && !is_wasted_draw;
}

char *why_no_result(const struct sweep *sweep)
{
    /* More shards than sites, or a change that touches no GPU call. */
    bool had_nothing_to_do = (sweep->shard > 0 || sweep->changed_since) &&
                             sweep->trials->len == 0 && sweep->sites->len > 0 &&
                             !sweep_is_partial(sweep);

    for (unsigned i = 0; i < sweep->gaps->len; i++) {
        const struct gap *gap = sweep->gaps->pdata[i];

        if (gap->kind == GAP_INTERRUPTED || gap->kind == GAP_SHARD_MISSING ||
            gap->kind == GAP_NOT_INTERCEPTED)
            return g_strdup(gap->message);
    }
    for (unsigned i = 0; i < sweep->trials->len; i++) {
        const struct trial *trial = sweep->trials->pdata[i];

        if (trial_was_judged(trial) || trial->verdict == VERDICT_UNPROVEN || trial->accepted)
            return nullptr;
    }
    if (had_nothing_to_do)
        return nullptr;
    if (sweep->trials->len > 0)
        return g_strdup("nothing could be judged: every trial was not-reached or inconclusive");
    if (sweep->sites->len > 0 || sweep_is_partial(sweep))
        return g_strdup("nothing could be judged: no trial was run");
    return g_strdup("nothing could be judged: no GPU call was seen");
}

char *why_unmodelled(const struct sweep *sweep)
{
    if (sweep->unmodelled->len == 0)
        return nullptr;

    GString *text = g_string_new("the simulated device does not model");

    for (unsigned i = 0; i < sweep->unmodelled->len; i++)
        g_string_append_printf(text, "%s %s", i > 0 ? "," : "",
                               (char *)sweep->unmodelled->pdata[i]);
    return g_string_free(text, false);
}

char *why_incomplete(const struct sweep *sweep)
{
    unsigned in_doubt = 0;

    /* This comes first, as it is often why the clean run failed. */
    if (sweep->unmodelled->len > 0)
        return why_unmodelled(sweep);
    for (unsigned i = 0; i < sweep->gaps->len; i++) {
        const struct gap *gap = sweep->gaps->pdata[i];

        if (gap->kind != GAP_BUDGET)
            return g_strdup(gap->message);
    }
    for (unsigned i = 0; i < sweep->trials->len; i++)
        in_doubt += trial_is_in_doubt(sweep, sweep->trials->pdata[i]);
    return in_doubt > 0 ? g_strdup_printf("%u of %u trials could not be judged", in_doubt,
                                          sweep->trials->len)
                        : nullptr;
}
