#include "report/html_coverage.h"

#include "report/text.h"
#include "symbols/source.h"

#include <string.h>

constexpr int CONTEXT_LINES = 4;
constexpr int SHOWN_TRIALS = 20;

static const struct {
    const char *class, *label;
} states[COVERAGE_STATE_COUNT] = {
    [COVERAGE_FINDING] = {"finding", "finding"},
    [COVERAGE_ACCEPTED] = {"accepted", "accepted"},
    [COVERAGE_UNJUDGED] = {"unjudged", "not judged"},
    [COVERAGE_UNTRIED] = {"untried", "not tried"},
    [COVERAGE_CLEAN] = {"clean", "clean"},
};

/* Neighbours in the sorted sites: those of one file, or of one line. */
struct span {
    struct covered_site *const *sites;
    unsigned count;
};

static const char *file_of(const struct frame *frame)
{
    if (frame && frame->file)
        return path_shortened(frame->file);
    return frame && frame->module ? frame->module : "(unknown place)";
}

static bool in_one_file(const struct frame *left, const struct frame *right)
{
    return strcmp(file_of(left), file_of(right)) == 0;
}

static bool at_one_line(const struct frame *left, const struct frame *right)
{
    return frame_compare(left, right) == 0;
}

/* Takes from `rest` the sites that belong with its first. */
static struct span span_take(struct span *rest,
                             bool (*together)(const struct frame *, const struct frame *))
{
    struct span taken = {rest->sites, 1};

    while (taken.count < rest->count &&
           together(taken.sites[0]->frame, taken.sites[taken.count]->frame))
        taken.count++;
    rest->sites += taken.count;
    rest->count -= taken.count;
    return taken;
}

char *html_anchor(const struct frame *frame)
{
    g_autofree char *identity = frame_identity(frame);

    return g_compute_checksum_for_string(G_CHECKSUM_MD5, identity, -1);
}

static void write_bar(GString *out, const unsigned *counts)
{
    g_string_append(out, "<div class=\"bar\">");
    for (int state = COVERAGE_STATE_COUNT; state-- > 0;)
        if (counts[state] > 0)
            markup_append(out, "<span class=\"%s\" style=\"flex:%u\" title=\"%u %s\"></span>",
                          states[state].class, counts[state], counts[state], states[state].label);
    g_string_append(out, "</div>");
}

void html_write_total(GString *out, const struct summary *summary)
{
    unsigned handled = summary->site_states[COVERAGE_CLEAN];
    unsigned total = summary->sites->len;

    if (total == 0)
        return;
    markup_append(
        out,
        "<div class=\"card padded\"><p><span class=\"figure\">%u%%</span> of error paths were "
        "tried and are clean "
        "<span class=\"quiet\">(%u of the %u call site%s that the program reached)</span></p>",
        (unsigned)(100ULL * handled / total), handled, total, plural(total));
    write_bar(out, summary->site_states);
    g_string_append(out, "<div class=\"legend\">");
    for (int state = COVERAGE_STATE_COUNT; state-- > 0;)
        if (summary->site_states[state] > 0)
            markup_append(out, "<span class=\"%s\">%s: %u</span>", states[state].class,
                          states[state].label, summary->site_states[state]);
    g_string_append(out, "</div></div>\n");
}

static void write_trial(GString *out, const struct trial *trial)
{
    markup_append(out, "<p class=\"trial\"><span class=\"tag %s\">%s</span> <code>%s</code>",
                  states[trial_state(trial)].class, verdict_names[trial->verdict], trial->spec);
    if (trial->test)
        markup_append(out, " in %s", trial->test);
    if (trial->reason)
        markup_append(out, "<br>%s", trial->reason);
    for (unsigned i = 0; i < trial->findings->len + trial->notes->len; i++) {
        bool is_note = i >= trial->findings->len;
        const struct finding *finding =
            is_note ? trial->notes->pdata[i - trial->findings->len] : trial->findings->pdata[i];

        markup_append(out, "<br><b>%s%s:</b> %s", is_note ? "note, " : "",
                      finding_kind_names[finding->kind], finding->message);
    }
    g_string_append(out, "</p>");
}

static void write_site(GString *out, const struct covered_site *site)
{
    markup_append(out, "<p><b>%s</b><span class=\"quiet\">", site->function);
    for (unsigned i = 0; site->stack && i < site->stack->len; i++) {
        const struct frame *frame = site->stack->pdata[i];
        g_autofree char *place = frame_place(frame);

        if (!frame->foreign)
            markup_append(out, " &larr; %s", place);
    }
    g_string_append(out, "</span></p>");
    for (unsigned i = 0; i < MIN(site->trials->len, SHOWN_TRIALS); i++)
        write_trial(out, site->trials->pdata[i]);
    if (site->trials->len > SHOWN_TRIALS)
        markup_append(out, "<p class=\"trial quiet\">and %u more</p>",
                      site->trials->len - SHOWN_TRIALS);
    if (site->trials->len == 0)
        markup_append(out, "<p class=\"trial\"><span class=\"tag untried\">not tried</span> %s</p>",
                      site->skipped);
}

static void write_call_line(GString *out, struct span line)
{
    const struct frame *frame = line.sites[0]->frame;
    g_autofree char *anchor = html_anchor(frame);
    g_autofree char *place = frame_place(frame);
    enum coverage_state state = COVERAGE_CLEAN;

    for (unsigned i = 0; i < line.count; i++)
        state = MIN(state, line.sites[i]->state);
    markup_append(out, "<details id=\"%s\"><summary class=\"row %s\"><span class=\"line\">", anchor,
                  states[state].class);
    if (frame && frame->file)
        markup_append(out, "%d", frame->line);
    if (frame && frame->source)
        markup_append(out, "</span><span class=\"text\">%s", frame->source);
    else
        markup_append(out, "</span><span class=\"text\">%s at %s", line.sites[0]->function, place);
    markup_append(out, "</span><span class=\"tag\">%s</span></summary><div class=\"trials\">",
                  states[state].label);
    for (unsigned i = 0; i < line.count; i++)
        write_site(out, line.sites[i]);
    g_string_append(out, "</div></details>\n");
}

/* The file here may be missing, or another version than the one that was swept. */
static bool source_is_current(struct span file)
{
    for (unsigned i = 0; i < file.count; i++) {
        const struct frame *frame = file.sites[i]->frame;
        const char *text = frame && frame->file ? source_line(frame->file, frame->line) : nullptr;

        if (!text || !frame->source ||
            (strcmp(text, frame->source) != 0 && g_utf8_validate(text, -1, nullptr)))
            return false;
    }
    return true;
}

static void write_context(GString *out, const char *path, int first, int last)
{
    for (int line = first; line <= last && source_line(path, line); line++)
        markup_append(out,
                      "<div class=\"row\"><span class=\"line\">%d</span><span "
                      "class=\"text\">%s</span></div>\n",
                      line, source_line(path, line));
}

static void write_file(GString *out, struct span file, unsigned number)
{
    bool with_context = source_is_current(file);
    int written = 0; /* the last line so far */

    markup_append(out, "<section class=\"card\" id=\"file%u\"><h3>%s</h3>\n", number,
                  file_of(file.sites[0]->frame));
    while (file.count > 0) {
        struct span line = span_take(&file, at_one_line);
        const struct frame *frame = line.sites[0]->frame;

        if (!with_context) {
            write_call_line(out, line);
            continue;
        }

        int first = MAX(frame->line - CONTEXT_LINES, written + 1);

        if (written > 0 && first > written + 1)
            g_string_append(out, "<div class=\"fold\"></div>\n");
        write_context(out, frame->file, first, frame->line - 1);
        write_call_line(out, line);
        written = frame->line + CONTEXT_LINES;
        if (file.count > 0)
            written = MIN(written, file.sites[0]->frame->line - 1);
        write_context(out, frame->file, frame->line + 1, written);
    }
    g_string_append(out, "</section>\n");
}

static void write_file_row(GString *out, struct span file, unsigned number)
{
    unsigned counts[COVERAGE_STATE_COUNT] = {};

    for (unsigned i = 0; i < file.count; i++)
        counts[file.sites[i]->state]++;
    markup_append(out,
                  "<tr><td><a href=\"#file%u\"><code>%s</code></a></td><td style=\"width:30%%\">",
                  number, file_of(file.sites[0]->frame));
    write_bar(out, counts);
    markup_append(out, "</td><td class=\"number\">%u / %u</td><td class=\"number\">%u</td></tr>\n",
                  counts[COVERAGE_CLEAN], file.count, counts[COVERAGE_FINDING]);
}

void html_write_files(GString *out, const struct summary *summary)
{
    struct span rest = {(struct covered_site **)summary->sites->pdata, summary->sites->len};
    g_autoptr(GString) listings = g_string_new(nullptr);

    if (rest.count == 0)
        return;
    g_string_append(out,
                    "<h2>Coverage by file</h2><div class=\"card\"><table><tr><th>File</th><th></th>"
                    "<th class=\"number\">Clean</th><th class=\"number\">Failing</th></tr>\n");
    for (unsigned number = 1; rest.count > 0; number++) {
        struct span file = span_take(&rest, in_one_file);

        write_file_row(out, file, number);
        write_file(listings, file, number);
    }
    g_string_append(out, "</table></div>\n<h2>Coverage by line</h2><p class=\"quiet\">Open a "
                         "marked line to see its trials.</p>\n");
    g_string_append(out, listings->str);
}
