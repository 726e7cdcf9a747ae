#include "report/summary.h"

#include "report/completeness.h"
#include "report/text.h"

static char *why_unmeasured(const struct coverage *coverage)
{
    if (coverage->module_without_lines)
        return g_strdup_printf("--min-coverage cannot count the GPU calls of %s; build it with -g",
                               coverage->module_without_lines);
    return coverage->is_measured
               ? nullptr
               : g_strdup("--min-coverage found no GPU call in compiled code of your own");
}

static void summary_judge(struct summary *summary, const struct demands *demands)
{
    const struct coverage *coverage = &summary->coverage;
    bool gates_coverage = demands->has_min_coverage;

    summary->no_pass = why_no_result(summary->sweep);
    if (!summary->no_pass && gates_coverage)
        summary->no_pass = why_unmeasured(coverage);
    gates_coverage &= !summary->no_pass && summary->sweep->shard == 0;
    if (gates_coverage &&
        100.0 * coverage->tested < demands->min_coverage_percent * coverage->counted - 1e-9)
        summary->low_coverage =
            g_strdup_printf("coverage is %g%%, and --min-coverage asks for %g%%",
                            coverage_percent(coverage), demands->min_coverage_percent);
    if (!summary->no_pass && !demands->allow_incomplete) {
        summary->no_pass = why_incomplete(summary->sweep);
        summary->may_be_allowed = summary->no_pass != nullptr;
    }
}

void summary_init(struct summary *summary, const struct sweep *sweep, const struct demands *demands)
{
    *summary = (struct summary){
        .sweep = sweep,
        .groups = groups_gather(sweep),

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
        summary->unjudged += trial_is_in_doubt(sweep, trial);
    }
    coverage_init(&summary->coverage, sweep);
    summary_judge(summary, demands);
}

bool summary_passes(const struct summary *summary)
{
    return summary->standings[STANDING_NEW] == 0 && !summary->no_pass && !summary->low_coverage;
}

void summary_clear(struct summary *summary)
{
    g_ptr_array_unref(summary->groups);
    coverage_clear(&summary->coverage);
    g_free(summary->no_pass);
    g_free(summary->low_coverage);
    g_hash_table_unref(summary->clean_runs);
}

char *summary_headline(const struct summary *summary)
{
    unsigned findings = summary->standings[STANDING_NEW];
    unsigned accepted = summary->standings[STANDING_ACCEPTED];
    unsigned notes = summary->standings[STANDING_NOTE];
    unsigned unjudged = summary->unjudged;
    const char *noun = accepted ? "new finding" : "finding";
    GString *text = g_string_new(nullptr);

    if (findings > 0)
        g_string_printf(text, "%u %s%s", findings, noun, plural(findings));
    else if (summary->no_pass)
        g_string_append(text, summary->may_be_allowed ? "Incomplete" : "No result");
    else
        g_string_printf(text, "No %ss", noun);
    if (accepted > 0)
        g_string_append_printf(text, ", %u accepted", accepted);
    if (notes > 0)
        g_string_append_printf(text, ", %u note%s", notes, plural(notes));
    if (unjudged > 0)
        g_string_append_printf(text, ", %u trial%s not judged", unjudged, plural(unjudged));
    if (summary->low_coverage)
        g_string_append(text, ", coverage too low");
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
    if (sweep->changed_since)
        g_string_append_printf(text, ", for what has changed since %s", sweep->changed_since);
    if (sweep->shard > 0)
        g_string_append_printf(text, ", shard %d of %d", sweep->shard, sweep->shard_count);
    return g_string_free(text, false);
}
