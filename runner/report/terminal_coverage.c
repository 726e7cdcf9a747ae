#include "report/formats.h"
#include "report/text.h"

/* How much is shown without --verbose. */
constexpr unsigned SHOWN_FILES = 5;
constexpr unsigned SHOWN_LINES = 12;

static void print_each_line(const struct printer *printer, const struct coverage *coverage)
{
    for (unsigned i = 0; i < coverage->lines->len; i++) {
        const struct covered_line *line = coverage->lines->pdata[i];
        g_autofree char *place = frame_place(line->frame);

        if (line->counted) {
            printer_put(printer, line->state == COVERAGE_CLEAN ? STYLE_GOOD : STYLE_WARNING, "%15s",
                        coverage_state_labels[line->state]);
            printer_put(printer, STYLE_PLAIN, "  %s %s", place, line->function);
            printer_end_line(printer);
        }
    }
}

/* Prints the unreached lines of one file, from line `first` on. */
static void print_unreached_in(const struct printer *printer, const GPtrArray *lines,
                               unsigned first)
{
    const char *file = ((const struct covered_line *)lines->pdata[first])->frame->file;
    unsigned count = 0;

    printer_put(printer, STYLE_WARNING, "never reached: ");
    printer_put(printer, STYLE_PLAIN, "%s:", path_shortened(file));
    for (unsigned next = first; next < lines->len; next++) {
        const struct covered_line *line = lines->pdata[next];

        if (!line->frame || line->frame->file != file)
            break;
        if (line->state == COVERAGE_UNREACHED && ++count <= SHOWN_LINES)
            printer_put(printer, STYLE_PLAIN, "%s%d", count > 1 ? ", " : "", line->frame->line);
    }
    if (count > SHOWN_LINES)
        printer_put(printer, STYLE_PLAIN, " and %u more", count - SHOWN_LINES);
    printer_end_line(printer);
}

static void print_unreached(const struct printer *printer, const struct coverage *coverage)
{
    const char *last = nullptr;
    unsigned files = 0;

    for (unsigned i = 0; i < coverage->lines->len; i++) {
        const struct covered_line *line = coverage->lines->pdata[i];

        if (!line->counted || line->state != COVERAGE_UNREACHED || line->frame->file == last)
            continue;
        last = line->frame->file;
        if (++files <= SHOWN_FILES)
            print_unreached_in(printer, coverage->lines, i);
    }
    printer_put_hidden(printer, files, SHOWN_FILES, "files");
}

static void print_total(const struct printer *printer, const struct coverage *coverage)
{
    const char *separator = ": ";

    printer_put(printer, STYLE_PLAIN, "%u of %u line%s with GPU calls tested (%g%%)",
                coverage->tested, coverage->counted, plural(coverage->counted),
                coverage_percent(coverage));
    for (int state = 0; state < COVERAGE_STATE_COUNT; state++) {
        if (coverage->states[state] > 0) {
            printer_put(printer, STYLE_PLAIN, "%s%u %s", separator, coverage->states[state],
                        coverage_state_labels[state]);
            separator = ", ";
        }
    }
    printer_end_line(printer);
}

void terminal_write_coverage(const struct printer *printer, const struct summary *summary)
{
    const struct coverage *coverage = &summary->coverage;

    if (coverage->is_measured) {
        (printer->verbose ? print_each_line : print_unreached)(printer, coverage);
        print_total(printer, coverage);
    }
    if (coverage->module_without_lines) {
        printer_put(printer, STYLE_PLAIN, "build %s with -g to see its lines and their coverage",
                    coverage->module_without_lines);
        printer_end_line(printer);
    }
    if (summary->low_coverage) {
        printer_put(printer, STYLE_BAD, "%s", summary->low_coverage);
        printer_end_line(printer);
    }
}
