/* One page with no script and nothing to fetch. */
#include "report/formats.h"
#include "report/html_coverage.h"
#include "report/text.h"
#include "report/wording.h"

/* With more findings than this, each starts folded. */
constexpr int OPEN_FINDINGS = 3;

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
                       : summary->no_pass                   ? "unjudged"
                                                            : "clean";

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

static void write_gap(GString *out, const char *message, const char *more)
{
    markup_append(out, "<p class=\"card gap\"><b>Incomplete:</b> %s%s</p>\n", message, more);
}

static void write_gaps(GString *out, const struct summary *summary)
{
    const struct sweep *sweep = summary->sweep;
    g_autoptr(GString) unmodelled = g_string_new(nullptr);

    if (summary->no_pass)
        write_gap(out, summary->no_pass, nullptr);
    for (unsigned i = 0; i < sweep->gaps->len; i++) {
        const struct gap *gap = sweep->gaps->pdata[i];

        if (gap->message != summary->no_pass)
            write_gap(out, gap->message, nullptr);
    }
    for (unsigned i = 0; i < sweep->unmodelled->len; i++)
        g_string_append_printf(unmodelled, "%s %s", i > 0 ? "," : "",
                               (char *)sweep->unmodelled->pdata[i]);
    if (unmodelled->len > 0)
        write_gap(out, "the simulated device does not model", unmodelled->str);
}

static void write_group(GString *out, const struct summary *summary, const struct group *group)
{
    static const char *const classes[] = {
        [STANDING_NEW] = "finding", [STANDING_ACCEPTED] = "accepted", [STANDING_NOTE] = "note"};
    g_autofree char *place = frame_place(group->frame);
    g_autofree char *short_place =
        group->frame && group->frame->file ? g_path_get_basename(place) : g_strdup(place);
    g_autofree char *anchor = html_anchor(stack_user_frame(group->lead.trial->stack));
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
    if (summary->standings[standing] > 0)
        markup_append(out, "<h2>%s</h2>\n", title);
    for (unsigned i = 0; i < summary->groups->len; i++)
        if (((struct group *)summary->groups->pdata[i])->standing == standing)
            write_group(out, summary, summary->groups->pdata[i]);
}

void html_write(GString *out, const struct summary *summary)
{
    write_header(out, summary);
    write_gaps(out, summary);
    html_write_total(out, summary);
    write_groups(out, summary, STANDING_NEW, "Findings");
    html_write_files(out, summary);
    write_groups(out, summary, STANDING_ACCEPTED, "Accepted findings");
    write_groups(out, summary, STANDING_NOTE, "Notes");
    g_string_append(out, "<footer class=\"quiet\">A site is a GPU call with its call stack. Calls "
                         "that the program did not make in this run are not counted. "
                         "Written by gpufault " GPUFAULT_VERSION ".</footer>\n</body></html>\n");
}
