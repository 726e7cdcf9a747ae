#include "report/summary.h"

#include "report/text.h"

static const char *why_no_pass(const struct summary *summary)
{
    const struct sweep *sweep = summary->sweep;
    unsigned unjudged = summary->verdicts[VERDICT_NOT_REACHED] +
                        summary->verdicts[VERDICT_INCONCLUSIVE] +
                        summary->verdicts[VERDICT_UNPROVEN];
    bool is_spare_shard = sweep->shard > 0 && sweep->trials->len == 0 && sweep->sites->len > 0 &&
                          !sweep_is_partial(sweep);

    for (unsigned i = 0; i < sweep->gaps->len; i++) {
        const struct gap *gap = sweep->gaps->pdata[i];

        if (gap->kind == GAP_INTERRUPTED || gap->kind == GAP_SHARD_MISSING ||
            gap->kind == GAP_NOT_INTERCEPTED)
            return gap->message;
    }
    if (unjudged < sweep->trials->len || is_spare_shard)
        return nullptr;
    if (sweep->trials->len > 0)
        return "nothing could be judged: every trial was not-reached or inconclusive";
    if (sweep->sites->len > 0 || sweep_is_partial(sweep))
        return "nothing could be judged: no trial was run";
    return "nothing could be judged: no GPU call was seen";
}

static bool site_was_judged(const struct covered_site *site)
{
    for (unsigned i = 0; i < site->trials->len; i++)
        if (trial_was_judged(site->trials->pdata[i]))
            return true;
    return false;
}

void summary_init(struct summary *summary, const struct sweep *sweep)
{
    *summary = (struct summary){
        .sweep = sweep,
        .groups = groups_gather(sweep),
        .sites = coverage_gather(sweep),
        .clean_runs = g_hash_table_new(g_str_hash, g_str_equal),
    };
    for (unsigned i = 0; i < sweep->clean_runs->len; i++) {
        struct clean_run *run = sweep->clean_runs->pdata[i];

        g_hash_table_insert(summary->clean_runs, run->test ? run->test : "", run);
    }
    for (unsigned i = 0; i < summary->groups->len; i++)
        summary->standings[((struct group *)summary->groups->pdata[i])->standing]++;
    for (unsigned i = 0; i < sweep->trials->len; i++) {
        const struct trial *trial = sweep->trials->pdata[i];

        summary->verdicts[trial->verdict]++;
        summary->engines[trial->engine]++;
    }
    for (unsigned i = 0; i < summary->sites->len; i++) {
        const struct covered_site *site = summary->sites->pdata[i];

        summary->site_states[site->state]++;
        summary->sites_judged += site_was_judged(site);
    }
    summary->no_pass = why_no_pass(summary);
}

void summary_clear(struct summary *summary)
{
    g_ptr_array_unref(summary->groups);
    g_ptr_array_unref(summary->sites);
    g_hash_table_unref(summary->clean_runs);
}

char *summary_headline(const struct summary *summary)
{
    unsigned findings = summary->standings[STANDING_NEW];
    unsigned accepted = summary->standings[STANDING_ACCEPTED];
    unsigned notes = summary->standings[STANDING_NOTE];
    unsigned unjudged =
        summary->verdicts[VERDICT_INCONCLUSIVE] + summary->verdicts[VERDICT_UNPROVEN];
    const char *noun = accepted ? "new finding" : "finding";
    GString *text = g_string_new(nullptr);

    /* A chaos run in which no fault happened to fire is only a wasted draw. */
    if (summary->sweep->mode == MODE_SWEEP)
        unjudged += summary->verdicts[VERDICT_NOT_REACHED];
    if (findings > 0)
        g_string_printf(text, "%u %s%s", findings, noun, plural(findings));
    else
        g_string_printf(text, summary->no_pass ? "No result" : "No %ss", noun);
    if (accepted > 0)
        g_string_append_printf(text, ", %u accepted", accepted);
    if (notes > 0)
        g_string_append_printf(text, ", %u note%s", notes, plural(notes));
    if (unjudged > 0)
        g_string_append_printf(text, ", %u trial%s not judged", unjudged, plural(unjudged));
    if (sweep_is_partial(summary->sweep))
        g_string_append(text, " (partial)");
    return g_string_free(text, false);
}

char *summary_effort(const struct summary *summary)
{
    const struct sweep *sweep = summary->sweep;
    bool simulated = sweep->device && g_str_has_prefix(sweep->device, "sim");
    GString *text = g_string_new(nullptr);
    const char *separator = " (";

    g_string_printf(text, "%u %s%s on %s in %.1f s", sweep->trials->len,
                    sweep->mode == MODE_CHAOS ? "chaos run" : "trial", plural(sweep->trials->len),
                    simulated ? "the simulated device" : "the GPU", sweep->duration_s);
    for (int engine = 0; engine < ENGINE_COUNT && sweep->mode == MODE_SWEEP; engine++) {
        if (summary->engines[engine] > 0) {
            g_string_append_printf(text, "%s%u by %s", separator, summary->engines[engine],
                                   engine_names[engine]);
            separator = ", ";
        }
    }
    if (*separator == ',')
        g_string_append_c(text, ')');
    if (sweep->shard > 0)
        g_string_append_printf(text, ", shard %d of %d", sweep->shard, sweep->shard_count);
    return g_string_free(text, false);
}
