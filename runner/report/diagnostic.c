#include "report/diagnostic.h"

#include "model/names.h"
#include "report/advice.h"
#include "report/text.h"
#include "report/wording.h"

#include <string.h>

/* How much is shown without --verbose. */
constexpr int SHOWN_CALLERS = 3;
constexpr unsigned SHOWN_FIRST_LINES = 4;
constexpr unsigned SHOWN_LAST_LINES = 2;
constexpr int SHOWN_LINE_LENGTH = 200;
constexpr int SHOWN_OTHERS = 5;
constexpr int SHOWN_FAULTS = 5;

void printer_put(const struct printer *printer, enum style style, const char *format, ...)
{
    static const char *const codes[] = {[STYLE_BOLD] = "1",
                                        [STYLE_BAD] = "1;31",
                                        [STYLE_WARNING] = "1;35",
                                        [STYLE_GOOD] = "1;32",
                                        [STYLE_NOTE] = "1;36"};
    static const char *const classes[] = {[STYLE_BOLD] = "",
                                          [STYLE_BAD] = "finding",
                                          [STYLE_WARNING] = "not-judged",
                                          [STYLE_GOOD] = "clean",
                                          [STYLE_NOTE] = "note"};
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *text = text_one_line(raw);

    if (printer->medium == MEDIUM_HTML && style == STYLE_PLAIN)
        markup_append(printer->out, "%s", text);
    else if (printer->medium == MEDIUM_HTML)
        markup_append(printer->out, "<b class=\"%s\">%s</b>", classes[style], text);
    else if (printer->medium == MEDIUM_COLOUR && style != STYLE_PLAIN)
        g_string_append_printf(printer->out, "\033[%sm%s\033[m", codes[style], text);
    else
        g_string_append(printer->out, text);
}

void printer_end_line(const struct printer *printer)
{
    g_string_append(printer->out, printer->medium == MEDIUM_HTML ? "</p><p>" : "\n");
}

void printer_put_hidden(const struct printer *printer, unsigned count, unsigned limit,
                        const char *what)
{
    if (printer->verbose || count <= limit)
        return;
    printer_put(printer, STYLE_PLAIN, "... and %u more %s, which --verbose lists", count - limit,
                what);
    printer_end_line(printer);
}

static void print_place(const struct printer *printer, const struct frame *frame, enum style style,
                        const char *severity)
{
    g_autofree char *place = frame_place(frame);

    if (frame && frame->file && frame->column > 0)
        printer_put(printer, STYLE_BOLD, "%s:%d: ", place, frame->column);
    else
        printer_put(printer, STYLE_BOLD, "%s: ", place);
    printer_put(printer, style, "%s: ", severity);
}

static bool is_name_part(char character)
{
    return g_ascii_isalnum(character) || character == '_';
}

static void print_source(const struct printer *printer, const struct frame *frame)
{
    if (!frame || !frame->source)
        return;
    printer_put(printer, STYLE_PLAIN, "%5d | %s", frame->line, frame->source);
    printer_end_line(printer);
    if (frame->column < 1 || (size_t)frame->column > strlen(frame->source))
        return;

    /* For a call, g++ points at the parenthesis and gcc at the name. Underline the name for both.
     */
    int caret = frame->column - 1, start = caret, end = caret + 1;

    while (frame->source[caret] == '(' && start > 0 && is_name_part(frame->source[start - 1]))
        start--;
    while (is_name_part(frame->source[caret]) && is_name_part(frame->source[end]))
        end++;

    g_autofree char *lead = g_utf8_make_valid(frame->source, start);
    g_autofree char *underline = g_strnfill(end - start, '~');

    printer_put(printer, STYLE_PLAIN, "      | ");
    for (const char *at = lead; *at; at = g_utf8_next_char(at))
        g_string_append_c(printer->out, *at == '\t' ? '\t' : ' ');
    underline[caret - start] = '^';
    printer_put(printer, STYLE_GOOD, "%s", underline);
    printer_end_line(printer);
}

static void print_note(const struct printer *printer, const struct frame *frame,
                       const char *message)
{
    print_place(printer, frame, STYLE_NOTE, "note");
    printer_put(printer, STYLE_PLAIN, "%s", message);
    printer_end_line(printer);
    print_source(printer, frame);
}

static void print_label(const struct printer *printer, const char *label, const char *text)
{
    printer_put(printer, STYLE_BOLD, "%9s ", label);
    printer_put(printer, STYLE_PLAIN, "%s", text);
    printer_end_line(printer);
}

static void print_callers(const struct printer *printer, const GPtrArray *stack)
{
    const struct frame *user = stack_user_frame(stack);
    unsigned shown = 0;

    for (unsigned i = 0; user && i < stack->len; i++) {
        const struct frame *frame = stack->pdata[i];

        if (!printer->verbose && ((frame->foreign && frame != user) || shown > SHOWN_CALLERS))
            continue;

        g_autofree char *place = frame_place(frame);
        g_autofree char *text =
            frame->file && frame->function
                ? g_strdup_printf("%s at %s",
                                  printer->verbose ? frame->function : name_brief(frame->function),
                                  place)
                : g_strdup(place);

        print_label(printer, shown++ == 0 ? "in:" : "from:", text);
    }
}

/* The calls that were made to fail, where the first line has not shown them. */
static void print_faults(const struct printer *printer, const struct group *group)
{
    const struct trial *trial = group->lead.trial;

    if (trial->faults->len > 1) {
        for (unsigned i =
                 printer->verbose ? 0 : trial->faults->len - MIN(trial->faults->len, SHOWN_FAULTS);
             i < trial->faults->len; i++) {
            const struct injected_fault *fault = trial->faults->pdata[i];
            g_autofree char *message = g_strdup_printf("fault %u of %u: %s failed here", i + 1,
                                                       trial->faults->len, fault->function);

            print_note(printer, stack_user_frame(fault->stack), message);
        }
    } else if (frame_compare(group->frame, stack_user_frame(trial->stack)) != 0) {
        g_autofree char *message = g_strdup_printf("after %s failed here", trial->function);

        print_note(printer, stack_user_frame(trial->stack), message);
    }
}

static void print_locations(const struct printer *printer, const struct finding *finding)
{
    for (unsigned i = 0; i < finding->locations->len; i++) {
        const struct location *location = finding->locations->pdata[i];

        if (location != finding_cause(finding) && stack_user_frame(location->stack))
            print_note(printer, stack_user_frame(location->stack), location->message);
    }
}

/* Each other kind at the same line, or each other line with the same cause, once. */
static void print_others(const struct printer *printer, const struct group *group)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autofree char *lead_place = frame_place(stack_user_frame(group->lead.trial->stack));
    unsigned count = 0;

    for (int i = -1; i < (int)group->sightings->len; i++) {
        struct sighting other =
            i < 0 ? group->lead : g_array_index(group->sightings, struct sighting, i);
        const char *kind = finding_kind_names[other.finding->kind];
        g_autofree char *place = frame_place(stack_user_frame(other.trial->stack));

        if (!g_hash_table_add(seen, g_strconcat(kind, place, nullptr)) || i < 0)
            continue;

        g_autofree char *text =
            strcmp(place, lead_place) != 0
                ? g_strdup_printf("when %s fails at %s", other.trial->function, place)
                : g_strdup_printf("%s [%s]", other.finding->message, kind);

        if (++count <= SHOWN_OTHERS || printer->verbose)
            print_label(printer, "also:", text);
    }
    if (count > SHOWN_OTHERS && !printer->verbose) {
        g_autofree char *text =
            g_strdup_printf("%u more, which --verbose lists", count - SHOWN_OTHERS);

        print_label(printer, "also:", text);
    }
}

/* Prints the `first` lines and the `last`. */
static void print_output(const struct printer *printer, const char *output, unsigned first,
                         unsigned last)
{
    g_autofree char *text = g_strstrip(text_printable(output));
    g_auto(GStrv) lines = g_regex_split_simple("\\s*\\n", text, 0, 0);
    unsigned count = g_strv_length(lines);
    bool is_cut = !printer->verbose && count > first + last + 1;
    const char *label = "output:";

    for (unsigned i = 0; i < count; i++, label = "") {
        g_autofree char *shown =
            printer->verbose ? g_strdup(lines[i]) : text_cut(lines[i], SHOWN_LINE_LENGTH);
        g_autofree char *line = g_strconcat("| ", is_cut && i == first ? "..." : shown, nullptr);

        if (!is_cut || i <= first || i >= count - last)
            print_label(printer, label, line);
    }
}

void diagnostic_print_last_words(const struct printer *printer, const char *output)
{
    print_output(printer, output, 0, SHOWN_FIRST_LINES + SHOWN_LAST_LINES);
}

static void print_trial(const struct printer *printer, const struct trial *trial)
{
    g_autofree char *outcome = trial_outcome(trial);

    print_label(printer, "fault:", outcome);
    print_callers(printer, trial->stack);
    if (trial->reason && !trial_was_judged(trial))
        print_label(printer, "reason:", trial->reason);
    if (trial->seed) {
        g_autofree char *text = trial_seed_text(trial);

        print_label(printer, "seed:", text);
    }
    for (unsigned i = 0; i < trial->ranks->len; i++) {
        g_autofree char *text = rank_state_text(trial->ranks->pdata[i]);

        print_label(printer, i == 0 ? "ranks:" : "", text);
    }
    /* A test framework prints the error first and a summary last; Python prints the error last. */
    print_output(printer, trial->output, SHOWN_FIRST_LINES, SHOWN_LAST_LINES);
}

void diagnostic_print_head(const struct printer *printer, const struct group *group)
{
    static const char *const severities[] = {
        [STANDING_NEW] = "error", [STANDING_ACCEPTED] = "accepted", [STANDING_NOTE] = "note"};
    enum style style = group->standing == STANDING_NEW ? STYLE_BAD : STYLE_NOTE;

    print_place(printer, group->frame, style, severities[group->standing]);
    printer_put(printer, STYLE_PLAIN, "%s [", group->lead.finding->message);
    printer_put(printer, style, "%s", finding_kind_names[group->lead.finding->kind]);
    printer_put(printer, STYLE_PLAIN, "]");
    printer_end_line(printer);
}

void diagnostic_print_body(const struct printer *printer, const struct summary *summary,
                           const struct group *group)
{
    const struct trial *trial = group->lead.trial;
    const struct finding *finding = group->lead.finding;
    g_autofree char *repeat = trial_repeat_line(summary, trial);

    print_source(printer, group->frame);
    print_faults(printer, group);
    print_locations(printer, finding);
    print_trial(printer, trial);
    print_others(printer, group);
    if (finding->rule)
        print_label(printer, "rule:", finding->rule);
    print_label(printer, "fix:", advice_fix(finding));
    if (trial->seed) {
        g_autofree char *text = trial_variables(trial);

        print_label(printer, "spec:", text);
    }
    print_label(printer, "repeat:", repeat);
}
