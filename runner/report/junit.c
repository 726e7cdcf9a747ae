/* One test case for each trial, in the elements that both Ant's and Jenkins's schemas allow. */
#include "report/formats.h"
#include "report/text.h"

struct cases {
    GString *xml;
    unsigned tests, failures, errors, skipped;
};

static void write_failure(GString *xml, const struct summary *summary, const struct trial *trial)
{
    /* The trial's own findings, gathered as if the sweep had no other. */
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_autoptr(GString) text = g_string_new(nullptr);
    const struct printer printer = {.out = text};

    g_ptr_array_add(alone, (struct trial *)trial);

    g_autoptr(GPtrArray) groups = groups_gather(&(struct sweep){.trials = alone});
    const struct finding *first = ((struct group *)groups->pdata[0])->lead.finding;

    for (unsigned i = 0; i < groups->len; i++) {
        const struct group *group = groups->pdata[i];

        diagnostic_print_head(&printer, group);
        if (group->standing == STANDING_NEW)
            diagnostic_print_body(&printer, summary, group);
    }
    markup_append(xml, "<failure type=\"%s\" message=\"%s\">%s</failure>",
                  finding_kind_names[first->kind], first->message, text->str);
}

static void add_trial(struct cases *cases, const struct summary *summary, const struct trial *trial)
{
    g_autofree char *place = frame_place(stack_user_frame(trial->stack));
    enum coverage_state state = trial_state(trial);

    cases->tests++;
    markup_append(cases->xml, "    <testcase classname=\"%s\" ",
                  trial->test ? trial->test : "gpufault");
    if (trial->seed)
        markup_append(cases->xml, "name=\"seed %s\"", trial->seed);
    else
        markup_append(cases->xml, "name=\"%s at %s\"", trial->spec, place);
    markup_append(cases->xml, " time=\"%.3f\">", trial->duration_s);
    if (state == COVERAGE_FINDING) {
        cases->failures++;
        write_failure(cases->xml, summary, trial);
    } else if (state == COVERAGE_ACCEPTED) {
        cases->skipped++;
        markup_append(cases->xml, "<skipped message=\"accepted: %s\"/>",
                      ((struct finding *)trial->findings->pdata[0])->message);
    } else if (state == COVERAGE_UNJUDGED) {
        cases->skipped++;
        markup_append(cases->xml, "<skipped message=\"%s%s%s\"/>", verdict_names[trial->verdict],
                      trial->reason ? ": " : "", trial->reason);
    }
    g_string_append(cases->xml, "</testcase>\n");
}

/* A CI system that reads only this file must not take an unfinished sweep for a pass. */
static void add_no_pass(struct cases *cases, const char *reason)
{
    cases->tests++;
    cases->errors++;
    markup_append(cases->xml,
                  "    <testcase classname=\"gpufault\" name=\"the result is complete\" time=\"0\">"
                  "<error type=\"incomplete\" message=\"%s\"/></testcase>\n",
                  reason);
}

void junit_write(GString *out, const struct summary *summary)
{
    const struct sweep *sweep = summary->sweep;
    g_autoptr(GString) xml = g_string_new(nullptr);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *timestamp = g_date_time_format(now, "%Y-%m-%dT%H:%M:%S");
    struct cases cases = {.xml = xml};

    for (unsigned i = 0; i < sweep->trials->len; i++)
        add_trial(&cases, summary, sweep->trials->pdata[i]);
    if (summary->no_pass)
        add_no_pass(&cases, summary->no_pass);
    markup_append(out,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                  "  <testsuite name=\"gpufault %s\" package=\"gpufault\" id=\"0\" "
                  "hostname=\"localhost\" timestamp=\"%s\" time=\"%.3f\" "
                  "tests=\"%u\" failures=\"%u\" errors=\"%u\" skipped=\"%u\">\n",
                  mode_names[sweep->mode], timestamp, sweep->duration_s, cases.tests,
                  cases.failures, cases.errors, cases.skipped);
    markup_append(out,
                  "    <properties><property name=\"device\" value=\"%s\"/><property "
                  "name=\"partial\" value=\"%s\"/></properties>\n",
                  sweep->device, sweep_is_partial(sweep) ? "true" : "false");
    g_string_append(out, xml->str);
    g_string_append(out, "    <system-out>");
    for (unsigned i = 0; i < sweep->gaps->len; i++)
        markup_append(out, "incomplete: %s\n", ((struct gap *)sweep->gaps->pdata[i])->message);
    g_string_append(out, "</system-out>\n    <system-err/>\n  </testsuite>\n</testsuites>\n");
}
