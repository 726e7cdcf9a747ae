#include "report/formats.h"
#include "report/text.h"

constexpr int SHOWN_NOTES = 10;
constexpr int SHOWN_UNJUDGED = 10;

static void print_hidden(const struct printer *printer, unsigned count, unsigned limit,
                         const char *what)
{
    if (printer->verbose || count <= limit)
        return;
    printer_put(printer, STYLE_PLAIN, "... and %u more %s, which --verbose lists", count - limit,
                what);
    printer_end_line(printer);
}

static void print_groups(const struct printer *printer, const struct summary *summary)
{
    unsigned notes = 0;

    for (unsigned i = 0; i < summary->groups->len; i++) {
        const struct group *group = summary->groups->pdata[i];

        if (group->standing == STANDING_NEW || printer->verbose) {
            diagnostic_print_head(printer, group);
            diagnostic_print_body(printer, summary, group);
            printer_end_line(printer);
        } else if (group->standing == STANDING_NOTE && ++notes <= SHOWN_NOTES) {
            diagnostic_print_head(printer, group);
        }
    }
    print_hidden(printer, notes, SHOWN_NOTES, "notes");
}

static void print_unjudged(const struct printer *printer, const struct sweep *sweep)
{
    unsigned count = 0;

    for (unsigned i = 0; i < sweep->trials->len; i++) {
        const struct trial *trial = sweep->trials->pdata[i];

        if (trial_state(trial) != COVERAGE_UNJUDGED ||
            (sweep->mode == MODE_CHAOS && trial->verdict == VERDICT_NOT_REACHED))
            continue;
        if (++count > SHOWN_UNJUDGED && !printer->verbose)
            continue;

        g_autofree char *place = frame_place(stack_user_frame(trial->stack));

        printer_put(printer, STYLE_BOLD, "%s: ", place);
        printer_put(printer, STYLE_WARNING, "warning: ");
        printer_put(printer, STYLE_PLAIN, "%s was not judged%s%s [%s]", trial->spec,
                    trial->reason ? ": " : "", trial->reason ? trial->reason : "",
                    verdict_names[trial->verdict]);
        printer_end_line(printer);
    }
    print_hidden(printer, count, SHOWN_UNJUDGED, "such trials");
}

static void print_gaps(const struct printer *printer, const struct sweep *sweep)
{
    for (unsigned i = 0; i < sweep->gaps->len; i++) {
        printer_put(printer, STYLE_WARNING, "incomplete: ");
        printer_put(printer, STYLE_PLAIN, "%s",
                    ((const struct gap *)sweep->gaps->pdata[i])->message);
        printer_end_line(printer);
    }
    if (sweep->unmodelled->len == 0)
        return;
    printer_put(printer, STYLE_WARNING, "incomplete: ");
    printer_put(printer, STYLE_PLAIN, "the simulated device does not model");
    for (unsigned i = 0; i < sweep->unmodelled->len; i++)
        printer_put(printer, STYLE_PLAIN, "%s %s", i > 0 ? "," : "",
                    (char *)sweep->unmodelled->pdata[i]);
    printer_end_line(printer);
}

static void print_totals(const struct printer *printer, const struct summary *summary)
{
    g_autofree char *effort = summary_effort(summary);
    g_autofree char *headline = summary_headline(summary);
    bool failed = summary->standings[STANDING_NEW] > 0 || summary->no_pass;
    const char *separator = "";

    printer_put(printer, STYLE_PLAIN, "%s", effort);
    printer_end_line(printer);
    for (int verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        if (summary->verdicts[verdict] > 0) {
            printer_put(printer, STYLE_PLAIN, "%s%u %s", separator, summary->verdicts[verdict],
                        verdict_names[verdict]);
            separator = ", ";
        }
    }
    printer_put(printer, STYLE_PLAIN, "%s%u of %u site%s judged", *separator ? "; " : "",
                summary->sites_judged, summary->sites->len, plural(summary->sites->len));
    printer_end_line(printer);
    printer_put(printer, failed ? STYLE_BAD : STYLE_GOOD, "%s", headline);
    printer_end_line(printer);
}

void terminal_write(const struct printer *printer, const struct summary *summary)
{
    print_groups(printer, summary);
    print_unjudged(printer, summary->sweep);
    print_gaps(printer, summary->sweep);
    if (printer->out->len > 0 && !g_str_has_suffix(printer->out->str, "\n\n"))
        printer_end_line(printer);
    print_totals(printer, summary);
}
