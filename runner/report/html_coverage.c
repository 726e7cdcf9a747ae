#include "report/html_coverage.h"

#include "report/text.h"
#include "symbols/source.h"

#include <string.h>

constexpr int CONTEXT_LINES = 4;
constexpr int SHOWN_TRIALS = 20;
constexpr unsigned SHOWN_SITES = 20;

/* With more lines than this, each file's listing starts folded. */
constexpr unsigned OPEN_LINES = 200;

/* The order of the bars: what was tested comes first. */
static const enum coverage_state shown_order[] = {COVERAGE_CLEAN,   COVERAGE_ACCEPTED,
                                                  COVERAGE_FINDING, COVERAGE_UNJUDGED,
                                                  COVERAGE_UNTRIED, COVERAGE_UNREACHED};

/* The lines of one file. */
struct span {
    struct covered_line *const *lines;
    unsigned count;
    unsigned tested, states[COVERAGE_STATE_COUNT];
};

static const char *file_of(const struct frame *frame)
{
    if (frame && frame->file)
        return path_shortened(frame->file);
    return frame && frame->module ? frame->module : "(unknown place)";
}

/* Takes from `rest` the lines that share a file with its first. */
static struct span span_take(struct span *rest)
{
    struct span file = {.lines = rest->lines};
    const char *name = file_of(rest->lines[0]->frame);

    for (; file.count < rest->count && strcmp(file_of(file.lines[file.count]->frame), name) == 0;
         file.count++) {
        file.tested += file.lines[file.count]->tested;
        file.states[file.lines[file.count]->state]++;
    }
    rest->lines += file.count;
    rest->count -= file.count;
    return file;
}

static char *anchor_of(const struct frame *frame)
{
    g_autofree char *identity = frame_identity(frame);

    return g_compute_checksum_for_string(G_CHECKSUM_MD5, identity, -1);
}

char *html_anchor(const struct coverage *coverage, const struct trial *trial)
{
    const struct covered_line *line = g_hash_table_lookup(coverage->lines_of_trials, trial);

    return anchor_of(line ? line->frame : nullptr);
}

static void write_bar(GString *out, const unsigned *counts)
{
    g_string_append(out, "<div class=\"bar\">");
    for (size_t i = 0; i < G_N_ELEMENTS(shown_order); i++) {
        enum coverage_state state = shown_order[i];

        if (counts[state] > 0)
            markup_append(out, "<span class=\"%s\" style=\"flex:%u\" title=\"%u %s\"></span>",
                          coverage_state_names[state], counts[state], counts[state],
                          coverage_state_labels[state]);
    }
    g_string_append(out, "</div>");
}

void html_write_total(GString *out, const struct summary *summary)
{
    const struct coverage *coverage = &summary->coverage;

    if (coverage->counted == 0)
        return;
    g_string_append(out, "<div class=\"card padded\"><p>");
    if (coverage->is_measured)
        markup_append(out,
                      "<span class=\"figure\">%.1f%%</span> of the lines with GPU calls have a "
                      "tested error path <span class=\"quiet\">(%u of %u)</span>",
                      coverage_percent(coverage), coverage->tested, coverage->counted);
    else
        markup_append(out,
                      "<span class=\"figure\">%u</span> of the %u places that the program reached "
                      "have a tested error path. <span class=\"quiet\">The GPU calls that it did "
                      "not reach are unknown.</span>",
                      coverage->tested, coverage->counted);
    if (coverage->module_without_lines)
        markup_append(out, " <span class=\"quiet\">Build %s with -g to count its lines.</span>",
                      coverage->module_without_lines);
    g_string_append(out, "</p>");
    write_bar(out, coverage->states);
    g_string_append(out, "<div class=\"legend\">");
    for (size_t i = 0; i < G_N_ELEMENTS(shown_order); i++)
        if (coverage->states[shown_order[i]] > 0)
            markup_append(out, "<span class=\"%s\">%u %s</span>",
                          coverage_state_names[shown_order[i]], coverage->states[shown_order[i]],
                          coverage_state_labels[shown_order[i]]);
    g_string_append(out, "</div></div>\n");
}

static void write_trial(GString *out, const struct trial *trial)
{
    markup_append(out, "<p class=\"trial\"><span class=\"tag %s\">%s</span> <code>%s</code>",
                  coverage_state_names[trial_state(trial)], verdict_names[trial->verdict],
                  trial->spec);
    if (trial->test)
        markup_append(out, " in %s", trial->test);
    if (trial->rule)
        markup_append(out, " <span class=\"quiet\">by rule %s</span>", trial->rule);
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
        markup_append(out,
                      "<p class=\"trial\"><span class=\"tag not-tried\">not tried</span> %s</p>",
                      site->skipped);
}

static void write_call_line(GString *out, const struct covered_line *line)
{
    const struct frame *frame = line->frame;
    g_autofree char *anchor = anchor_of(frame);
    g_autofree char *place = frame_place(frame);

    markup_append(out, "<details id=\"%s\"><summary class=\"row %s\"><span class=\"line\">", anchor,
                  coverage_state_names[line->state]);
    if (frame && frame->file)
        markup_append(out, "%d", frame->line);
    if (frame && frame->source)
        markup_append(out, "</span><span class=\"text\">%s", frame->source);
    else
        markup_append(out, "</span><span class=\"text\">%s at %s", line->function, place);
    markup_append(out, "</span><span class=\"tag\">%s</span></summary><div class=\"trials\">",
                  line->state == COVERAGE_FINDING ? "finding" : coverage_state_labels[line->state]);
    if (line->sites->len == 0)
        markup_append(out, "<p>No run made this call to <b>%s</b>.</p>", line->function);
    /* The worst come first, so that a finding is never among those left out. */
    for (unsigned state = 0, shown = 0; state < COVERAGE_STATE_COUNT; state++)
        for (unsigned i = 0; i < line->sites->len; i++)
            if (((struct covered_site *)line->sites->pdata[i])->state == state &&
                ++shown <= SHOWN_SITES)
                write_site(out, line->sites->pdata[i]);
    if (line->sites->len > SHOWN_SITES)
        markup_append(out, "<p class=\"quiet\">and %u more call stacks</p>",
                      line->sites->len - SHOWN_SITES);
    g_string_append(out, "</div></details>\n");
}

/* The file here may be missing, or another version than the one that was swept. */
static bool source_is_current(struct span file)
{
    for (unsigned i = 0; i < file.count; i++) {
        const struct frame *frame = file.lines[i]->frame;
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

static void write_file(GString *out, struct span file, unsigned number, bool open)
{
    bool with_context = source_is_current(file);
    int written = 0; /* the last line so far */

    markup_append(out,
                  "<details class=\"card file\"%s><summary>%s <span class=\"quiet\">%u of %u "
                  "tested</span></summary><div id=\"file%u\">\n",
                  open ? " open" : "", file_of(file.lines[0]->frame), file.tested, file.count,
                  number);
    for (unsigned i = 0; i < file.count; i++) {
        const struct frame *frame = file.lines[i]->frame;

        if (!with_context) {
            write_call_line(out, file.lines[i]);
            continue;
        }

        int first = MAX(frame->line - CONTEXT_LINES, written + 1);

        if (written > 0 && first > written + 1)
            g_string_append(out, "<div class=\"fold\"></div>\n");
        write_context(out, frame->file, first, frame->line - 1);
        write_call_line(out, file.lines[i]);
        written = frame->line + CONTEXT_LINES;
        if (i + 1 < file.count)
            written = MIN(written, file.lines[i + 1]->frame->line - 1);
        write_context(out, frame->file, frame->line + 1, written);
    }
    g_string_append(out, "</div></details>\n");
}

static void write_file_row(GString *out, struct span file, unsigned number)
{
    markup_append(out, "<tr><td><a href=\"#file%u\"><code>%s</code></a></td><td class=\"share\">",
                  number, file_of(file.lines[0]->frame));
    write_bar(out, file.states);
    markup_append(out, "</td><td class=\"number\">%u / %u</td><td class=\"number\">%u</td></tr>\n",
                  file.tested, file.count, file.states[COVERAGE_FINDING]);
}

void html_write_files(GString *out, const struct summary *summary)
{
    const GPtrArray *lines = summary->coverage.lines;
    struct span rest = {.lines = (struct covered_line **)lines->pdata, .count = lines->len};
    g_autoptr(GString) listings = g_string_new(nullptr);

    if (rest.count == 0)
        return;
    g_string_append(out,
                    "<h2>Coverage by file</h2><div class=\"card\"><table><tr><th>File</th><th></th>"
                    "<th class=\"number\">Tested</th><th class=\"number\">Failing</th></tr>\n");
    for (unsigned number = 1; rest.count > 0; number++) {
        struct span file = span_take(&rest);

        write_file_row(out, file, number);
        write_file(listings, file, number, lines->len <= OPEN_LINES);
    }
    g_string_append(out, "</table></div>\n<h2>Coverage by line</h2><p class=\"quiet\">Open a "
                         "marked line to see its trials.</p>\n");
    g_string_append(out, listings->str);
}
