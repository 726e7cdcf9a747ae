/* One page with no script and nothing to fetch. */
#include "report/completeness.h"
#include "report/formats.h"
#include "report/html_coverage.h"
#include "report/text.h"
#include "report/wording.h"

/* With more findings than this, each starts folded. */
constexpr int OPEN_FINDINGS = 3;

/* Past this many, the rest of a list starts folded. */
constexpr unsigned OPEN_GAPS = 3;
constexpr unsigned OPEN_GROUPS = 10;

static const unsigned char style[] = {
#include "page.css.def"
    0,
};

static char *subject_of(const struct sweep *sweep)
{
    if (sweep->clean_runs->len == 1)
        return clean_run_line(sweep->clean_runs->pdata[0]);
    return g_strdup_printf("%u tests", sweep->clean_runs->len);
}

static void write_header(GString *out, const struct summary *summary)
{
    g_autofree char *subject = subject_of(summary->sweep);
    g_autofree char *headline = summary_headline(summary);
    g_autofree char *effort = summary_effort(summary);
    const char *tone = summary->standings[STANDING_NEW] > 0 ? "finding"
                       : summary_passes(summary)            ? "clean"
                                                            : "not-judged";

    markup_append(out,
                  "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                  "style-src 'unsafe-inline'\">\n"
                  "<title>gpufault: %s</title>\n",
                  headline);
    g_string_append_printf(out, "<style>\n%s</style></head><body>\n", style);
    markup_append(out,
                  "<header><p class=\"quiet\">gpufault %s of <code>%s</code></p><h1 "
                  "class=\"%s\">%s</h1><p class=\"quiet\">%s",
                  mode_names[summary->sweep->mode], subject, tone, headline, effort);
    for (int verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (summary->verdicts[verdict] > 0)
            markup_append(out, " &middot; %u&nbsp;%s", summary->verdicts[verdict],
                          verdict_names[verdict]);
    g_string_append(out, "</p></header>\n");
}

static void write_gap(GString *out, const char *message)
{
    markup_append(out, "<p class=\"card gap\"><b>Incomplete:</b> %s</p>\n", message);
}

static void write_gaps(GString *out, const struct summary *summary)
{
    const struct sweep *sweep = summary->sweep;
    g_autofree char *unmodelled = why_unmodelled(sweep);
    g_autoptr(GPtrArray) others = g_ptr_array_new();

    for (unsigned i = 0; i < sweep->gaps->len; i++)
        g_ptr_array_add(others, ((struct gap *)sweep->gaps->pdata[i])->message);
    if (unmodelled)
        g_ptr_array_add(others, unmodelled);
    if (summary->no_pass &&
        !g_ptr_array_find_with_equal_func(others, summary->no_pass, g_str_equal, nullptr))
        write_gap(out, summary->no_pass);
    for (unsigned i = 0; i < others->len; i++) {
        if (i == OPEN_GAPS)
            markup_append(out, "<details><summary>%u more reasons</summary>", others->len - i);
        write_gap(out, others->pdata[i]);
    }
    if (others->len > OPEN_GAPS)
        g_string_append(out, "</details>\n");
    if (summary->low_coverage)
        markup_append(out, "<p class=\"card gap\"><b>Too low:</b> %s</p>\n", summary->low_coverage);
}

static void write_group(GString *out, const struct summary *summary, const struct group *group)
{
    static const char *const classes[] = {
        [STANDING_NEW] = "finding", [STANDING_ACCEPTED] = "accepted", [STANDING_NOTE] = "note"};
    g_autofree char *place = frame_place(group->frame);
    g_autofree char *short_place =
        group->frame && group->frame->file ? g_path_get_basename(place) : g_strdup(place);
    g_autofree char *anchor = html_anchor(&summary->coverage, group->lead.trial);
    g_autoptr(GString) body = g_string_new(nullptr);
    bool open =
        group->standing == STANDING_NEW && summary->standings[STANDING_NEW] <= OPEN_FINDINGS;

    diagnostic_print_body(&(struct printer){body, MEDIUM_HTML, false}, summary, group);
    markup_append(out,
                  "<details class=\"card cause %s\"%s><summary><span class=\"tag\">%s</span> <a "
                  "href=\"#%s\"><code>%s</code></a> <b>%s</b>: %s</summary>",
                  classes[group->standing], open ? " open" : "",
                  finding_kind_names[group->lead.finding->kind], anchor, short_place,
                  group->lead.trial->function, group->lead.finding->message);
    g_string_append_printf(out, "<div class=\"diagnostic\"><p>%s</p></div></details>\n", body->str);
}

static void write_groups(GString *out, const struct summary *summary, enum standing standing,
                         const char *title)
{
    unsigned count = summary->standings[standing], written = 0;

    if (count > 0)
        markup_append(out, "<h2>%s</h2>\n", title);
    for (unsigned i = 0; i < summary->groups->len; i++) {
        if (((struct group *)summary->groups->pdata[i])->standing != standing)
            continue;
        if (written++ == OPEN_GROUPS)
            markup_append(out, "<details><summary>%u more</summary>", count - OPEN_GROUPS);
        write_group(out, summary, summary->groups->pdata[i]);
    }
    if (count > OPEN_GROUPS)
        g_string_append(out, "</details>\n");
}

void html_write(GString *out, const struct summary *summary)
{
    write_header(out, summary);
    write_gaps(out, summary);
    html_write_total(out, summary);
    write_groups(out, summary, STANDING_NEW, "Findings, in the order to fix them");
    html_write_files(out, summary);
    write_groups(out, summary, STANDING_ACCEPTED, "Accepted findings");
    write_groups(out, summary, STANDING_NOTE, "Notes");
    g_string_append(out, "<footer class=\"quiet\">A line is tested once its GPU call has been made "
                         "to fail and the outcome judged. "
                         "Written by gpufault " GPUFAULT_VERSION ".</footer>\n</body></html>\n");
}
