/* SARIF 2.1.0: one result for each root cause. */
#include "model/json.h"
#include "model/names.h"
#include "report/advice.h"
#include "report/fingerprint.h"
#include "report/formats.h"
#include "report/text.h"
#include "report/wording.h"

#include <string.h>

struct sarif {
    const struct summary *summary;
    const char *root; /* ends with a slash */
};

/* Code hosts match paths against the checkout, whichever of its folders the sweep ran in. */
static char *source_root(void)
{
    g_autofree char *current = g_get_current_dir();
    g_autofree char *folder = g_strdup(current);

    for (char *slash; (slash = strrchr(folder, '/')); *slash = '\0') {
        g_autofree char *marker = g_build_filename(folder, ".git", nullptr);

        if (g_file_test(marker, G_FILE_TEST_EXISTS))
            return g_build_filename(folder, "/", nullptr);
    }
    return g_build_filename(current, "/", nullptr);
}

static json_t *message(const char *bytes)
{
    g_autofree char *printable = text_printable(bytes);
    g_autoptr(GString) text = g_string_new(printable);

    /* Viewers would make a link of "[text](target)". */
    g_string_replace(text, "](", "] (", 0);
    return json_pack("{ss}", "text", text->str);
}

static json_t *uri(const char *path)
{
    g_autofree char *escaped = g_uri_escape_string(path, "/", false);

    return json_sprintf("%s%s", g_path_is_absolute(path) ? "file://" : "", escaped);
}

static json_t *artifact(const struct sarif *sarif, const char *path)
{
    if (g_str_has_prefix(path, sarif->root))
        return json_pack("{so ss}", "uri", uri(path + strlen(sarif->root)), "uriBaseId", "SRCROOT");
    return json_pack("{so}", "uri", uri(path));
}

static json_t *location(const struct sarif *sarif, const struct frame *frame, const char *note)
{
    const char *path = !frame ? nullptr : frame->file ? frame->file : frame->module;
    json_t *physical =
        json_pack("{so}", "artifactLocation", artifact(sarif, path ? path : "unknown"));
    json_t *json = json_pack("{so so*}", "physicalLocation", physical, "message",
                             note ? message(note) : nullptr);

    if (frame && frame->file && frame->line > 0)
        json_object_set_new(
            physical, "region",
            json_pack("{si so* so*}", "startLine", frame->line, "startColumn",
                      frame->column > 0 ? json_integer(frame->column) : nullptr, "snippet",
                      frame->source ? json_pack("{so}", "text", json_text(frame->source))
                                    : nullptr));
    if (frame && frame->function)
        json_object_set_new(json, "logicalLocations",
                            json_pack("[{so ss}]", "fullyQualifiedName", json_text(frame->function),
                                      "kind", "function"));
    return json;
}

static void add_related(json_t *related, const struct sarif *sarif, const GPtrArray *stack,
                        const char *note)
{
    json_t *json = location(sarif, stack_user_frame(stack), note);

    json_object_set_new(json, "id", json_integer(json_array_size(related) + 1));
    json_array_append_new(related, json);
}

static json_t *related_locations(const struct sarif *sarif, struct sighting lead)
{
    json_t *related = json_array();

    if (finding_cause(lead.finding) && lead.trial->faults->len == 0)
        add_related(related, sarif, lead.trial->stack, "the call that was made to fail");
    for (unsigned i = 0; i < lead.trial->faults->len; i++)
        add_related(related, sarif, ((struct injected_fault *)lead.trial->faults->pdata[i])->stack,
                    "a call that was made to fail");
    for (unsigned i = 0; i < lead.finding->locations->len; i++) {
        const struct location *place = lead.finding->locations->pdata[i];

        add_related(related, sarif, place->stack, place->message);
    }
    return related;
}

static void add_step(json_t *steps, const struct sarif *sarif, const struct frame *frame,
                     const char *note)
{
    json_array_append_new(steps, json_pack("{so}", "location", location(sarif, frame, note)));
}

/* From main() to the failed call, and on to what that led to. GitHub shows these, and no stacks. */
static json_t *code_flows(const struct sarif *sarif, struct sighting lead)
{
    const GPtrArray *stack = lead.trial->stack;
    const struct frame *call = stack_user_frame(stack);
    g_autofree char *outcome = trial_outcome(lead.trial);
    json_t *steps = json_array();

    for (unsigned i = call ? stack->len : 0; i > 0 && stack->pdata[i - 1] != call; i--) {
        const struct frame *frame = stack->pdata[i - 1];
        g_autofree char *note =
            g_strconcat("in ", name_short(frame->function, "a caller"), nullptr);

        if (!frame->foreign)
            add_step(steps, sarif, frame, note);
    }
    add_step(steps, sarif, call, outcome);
    for (unsigned i = 0; i < lead.finding->locations->len; i++) {
        const struct location *place = lead.finding->locations->pdata[i];

        add_step(steps, sarif, stack_user_frame(place->stack), place->message);
    }
    return json_pack("[{s[{so}]}]", "threadFlows", "locations", steps);
}

static json_t *result(const struct sarif *sarif, const struct group *group)
{
    const struct finding *finding = group->lead.finding;
    const struct trial *trial = group->lead.trial;
    g_autofree char *repeat = trial_repeat_line(sarif->summary, trial);
    g_autofree char *text = g_strdup_printf("%s.\nTo fix it: %s.\nTo repeat it: %s",
                                            finding->message, advice_fix(finding), repeat);
    g_autofree char *digest = fingerprint_digest(trial, finding);

    return json_pack(
        "{ss si ss so s[o] so so s{ss} s{so ss so* so}}", "ruleId",
        finding_kind_names[finding->kind], "ruleIndex", finding->kind, "level",
        group->standing == STANDING_NOTE ? "note" : "error", "message", message(text), "locations",
        location(sarif, group->frame, nullptr), "relatedLocations",
        related_locations(sarif, group->lead), "codeFlows", code_flows(sarif, group->lead),
        "partialFingerprints", "gpufault/v1", digest, "properties", "spec", json_text(trial->spec),
        "verdict", verdict_names[trial->verdict], "rule",
        finding->rule ? json_text(finding->rule) : nullptr, "repeat", json_text(repeat));
}

static json_t *rules(void)
{
    json_t *list = json_array();

    for (int kind = 0; kind < FINDING_KIND_COUNT; kind++)
        json_array_append_new(list,
                              json_pack("{ss so s{ss+} s{ss+}}", "id", finding_kind_names[kind],
                                        "shortDescription", message(advice[kind].meaning),
                                        "fullDescription", "text", advice[kind].meaning, ".",
                                        "help", "text", "The usual fix: ", advice[kind].fix));
    return list;
}

static json_t *invocation(const struct summary *summary)
{
    json_t *notices = json_array();

    for (unsigned i = 0; i < summary->sweep->gaps->len; i++) {
        const struct gap *gap = summary->sweep->gaps->pdata[i];

        if (g_strcmp0(gap->message, summary->no_pass) != 0)
            json_array_append_new(notices, json_pack("{ss so}", "level", "warning", "message",
                                                     message(gap->message)));
    }
    if (summary->no_pass)
        json_array_append_new(
            notices, json_pack("{ss so}", "level", "error", "message", message(summary->no_pass)));
    if (summary->low_coverage)
        json_array_append_new(notices, json_pack("{ss so}", "level", "error", "message",
                                                 message(summary->low_coverage)));
    return json_pack("{sb so s{sb}}", "executionSuccessful", !summary->no_pass,
                     "toolExecutionNotifications", notices, "properties", "partial",
                     sweep_is_partial(summary->sweep));
}

void sarif_write(GString *out, const struct summary *summary)
{
    g_autofree char *root = source_root();
    const struct sarif sarif = {summary, root};
    json_t *results = json_array();

    /* GitHub does not read suppressions, and would open an alert for an accepted finding. */
    for (unsigned i = 0; i < summary->groups->len; i++)
        if (((struct group *)summary->groups->pdata[i])->standing != STANDING_ACCEPTED)
            json_array_append_new(results, result(&sarif, summary->groups->pdata[i]));

    json_t *run =
        json_pack("{s{s{ss ss so}} s{s{so}} s[o] so}", "tool", "driver", "name", "gpufault",
                  "version", GPUFAULT_VERSION, "rules", rules(), "originalUriBaseIds", "SRCROOT",
                  "uri", uri(root), "invocations", invocation(summary), "results", results);

    json_append(out, json_pack("{ss ss s[o]}", "$schema",
                               "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0",
                               "runs", run));
}
