/* The model, after a summary that scripts may read and that loading ignores. */
#include "model/json.h"
#include "report/formats.h"
#include "report/wording.h"

static int append_chunk(const char *chunk, size_t size, void *out)
{
    g_string_append_len(out, chunk, size);
    return 0;
}

void json_append(GString *out, json_t *document)
{
    json_dump_callback(document, append_chunk, out, JSON_INDENT(1) | JSON_REAL_PRECISION(9));
    g_string_append_c(out, '\n');
    json_decref(document);
}

static json_t *counts_to_json(const char *const *names, const unsigned *counts)
{
    json_t *json = json_object();

    for (size_t i = 0; names[i]; i++)
        json_object_set_new(json, names[i], json_integer(counts[i]));
    return json;
}

static json_t *causes_to_json(const struct summary *summary)
{
    json_t *causes = json_array();

    for (unsigned i = 0; i < summary->standings[STANDING_NEW]; i++) {
        const struct group *group = summary->groups->pdata[i];
        g_autofree char *place = frame_place(group->frame);
        g_autofree char *repeat = trial_repeat_line(summary, group->lead.trial);

        json_array_append_new(
            causes,
            json_pack("{ss so* so so so}", "kind", finding_kind_names[group->lead.finding->kind],
                      "rule",
                      group->lead.finding->rule ? json_text(group->lead.finding->rule) : nullptr,
                      "place", json_text(place), "message", json_text(group->lead.finding->message),
                      "repeat", json_text(repeat)));
    }
    return causes;
}

static json_t *coverage_to_json(const struct coverage *coverage)
{
    json_t *lines = json_array();

    for (unsigned i = 0; i < coverage->lines->len; i++) {
        const struct covered_line *line = coverage->lines->pdata[i];

        if (line->counted)
            json_array_append_new(
                lines, json_pack("{so si so ss sb}", "file", json_text(line->frame->file), "line",
                                 line->frame->line, "call", json_text(line->function), "state",
                                 coverage_state_names[line->state], "tested", line->tested));
    }
    return json_pack("{sf si si so so}", "percent", coverage_percent(coverage), "total",
                     coverage->counted, "tested", coverage->tested, "states",
                     counts_to_json(coverage_state_names, coverage->states), "lines", lines);
}

void json_write(FILE *stream, const struct summary *summary)
{
    static const char *const standing_names[] = {[STANDING_NEW] = "findings",
                                                 [STANDING_ACCEPTED] = "accepted",
                                                 [STANDING_NOTE] = "notes",
                                                 nullptr};
    const struct coverage *coverage = &summary->coverage;
    json_t *totals = counts_to_json(standing_names, summary->standings);
    json_auto_t *extra =
        json_pack("{ss so so*}", "gpufault", GPUFAULT_VERSION, "summary", totals, "coverage",
                  coverage->is_measured ? coverage_to_json(coverage) : nullptr);

    json_object_update_new(
        totals, json_pack("{sb so* si si so so so}", "passed", summary_passes(summary),
                          "incomplete", summary->no_pass ? json_text(summary->no_pass) : nullptr,
                          "sites", coverage->sites->len, "sites_judged", coverage->sites_judged,
                          "verdicts", counts_to_json(verdict_names, summary->verdicts), "engines",
                          counts_to_json(engine_names, summary->engines), "causes",
                          causes_to_json(summary)));
    sweep_write_json(stream, summary->sweep, extra);
}
