/* One test case for each trial, in the elements that both Ant's and Jenkins's schemas allow. */
#include "report/fingerprint.h"
#include "report/formats.h"
#include "report/text.h"

struct cases {
    GString *xml;
    GHashTable *names; /* how often each has been used */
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

/* CI systems tell new failures from old by name, so it holds no line number and no site id. */
static char *case_name(struct cases *cases, const struct trial *trial)
{
    static GRegex *site_id;

    if (trial->seed)
        return g_strdup_printf("seed %s", trial->seed);
    if (!site_id)
        site_id = g_regex_new(":site=[0-9a-f]+", G_REGEX_RAW, 0, nullptr);

    g_autofree char *rules = g_regex_replace_literal(site_id, trial->spec, -1, 0, "", 0, nullptr);
    g_autofree char *place = fingerprint_place(trial);
    g_autofree char *name = g_strconcat(rules, place, nullptr);
    char *key = g_strjoin("\n", name, trial->test, nullptr);
    unsigned uses = GPOINTER_TO_UINT(g_hash_table_lookup(cases->names, key)) + 1;

    g_hash_table_insert(cases->names, key, GUINT_TO_POINTER(uses));
    return uses == 1 ? g_steal_pointer(&name) : g_strdup_printf("%s #%u", name, uses);
}

/* Cases that look alike are numbered in the order of the source, and not as they happened to run.
 */
static int trial_compare(const void *left_item, const void *right_item)
{
    const GPtrArray *left = (*(struct trial *const *)left_item)->stack;
    const GPtrArray *right = (*(struct trial *const *)right_item)->stack;
    unsigned left_depth = left ? left->len : 0, right_depth = right ? right->len : 0;
    int order = frame_compare(stack_user_frame(left), stack_user_frame(right));

    for (unsigned i = 0; order == 0 && i < MIN(left_depth, right_depth); i++)
        order = frame_compare(left->pdata[i], right->pdata[i]);
    return order != 0 ? order : (int)left_depth - (int)right_depth;
}

static void add_trial(struct cases *cases, const struct summary *summary, const struct trial *trial)
{
    g_autofree char *name = case_name(cases, trial);
    enum coverage_state state = trial_state(trial);

    cases->tests++;
    markup_append(cases->xml, "    <testcase classname=\"%s\" name=\"%s\" time=\"%.3f\">",
                  trial->test ? trial->test : "gpufault", name, trial->duration_s);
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

static void add_low_coverage(struct cases *cases, const char *reason)
{
    cases->tests++;
    cases->failures++;
    markup_append(
        cases->xml,
        "    <testcase classname=\"gpufault\" name=\"coverage is high enough\" time=\"0\">"
        "<failure type=\"coverage\" message=\"%s\"/></testcase>\n",
        reason);
}

void junit_write(GString *out, const struct summary *summary)
{
    const struct sweep *sweep = summary->sweep;
    g_autoptr(GString) xml = g_string_new(nullptr);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *timestamp = g_date_time_format(now, "%Y-%m-%dT%H:%M:%S");
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autoptr(GPtrArray) trials = g_ptr_array_new();
    struct cases cases = {.xml = xml, .names = names};

    g_ptr_array_extend(trials, sweep->trials, nullptr, nullptr);
    g_ptr_array_sort(trials, trial_compare);
    for (unsigned i = 0; i < trials->len; i++)
        add_trial(&cases, summary, trials->pdata[i]);
    if (summary->low_coverage)
        add_low_coverage(&cases, summary->low_coverage);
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
