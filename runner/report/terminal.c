#include "report/completeness.h"
#include "report/formats.h"
#include "report/text.h"

/* How much is shown without --verbose. */
constexpr unsigned FINDINGS_ON_A_SCREEN = 3;
constexpr unsigned SHOWN_IN_FULL = 10;
constexpr unsigned SHOWN_FINDINGS = 50;
constexpr unsigned SHOWN_NOTES = 10;
constexpr unsigned SHOWN_UNJUDGED = 10;
constexpr unsigned SHOWN_OUTPUTS = 3;
constexpr int SHOWN_MESSAGE_LENGTH = 60;

static void end_paragraph(const struct printer *printer)
{
    if (printer->out->len > 0 && !g_str_has_suffix(printer->out->str, "\n\n"))
        printer_end_line(printer);
}

static void print_first_to_fix(const struct printer *printer, const struct summary *summary)
{
    unsigned count = summary->standings[STANDING_NEW];

    if (count <= FINDINGS_ON_A_SCREEN)
        return;
    printer_put(printer, STYLE_BAD, "%u findings. Fix these first:", count);
    printer_end_line(printer);
    for (unsigned i = 0; i < MIN(count, SHOWN_IN_FULL); i++) {
        const struct group *group = summary->groups->pdata[i];
        g_autofree char *place = frame_place(group->frame);
        g_autofree char *whole = text_one_line(group->lead.finding->message);
        g_autofree char *message = text_cut(whole, SHOWN_MESSAGE_LENGTH);

        printer_put(printer, STYLE_BOLD, "%3u. %s ", i + 1, place);
        printer_put(printer, STYLE_PLAIN, "(%s, %s) %s", group->lead.trial->function,
                    finding_kind_names[group->lead.finding->kind], message);
        printer_end_line(printer);
    }
    end_paragraph(printer);
}

static void print_groups(const struct printer *printer, const struct summary *summary,
                         enum standing standing, unsigned in_full, unsigned most)
{
    unsigned count = 0;

    for (unsigned i = 0; i < summary->groups->len; i++) {
        const struct group *group = summary->groups->pdata[i];

        if (group->standing != standing || (++count > most && !printer->verbose))
            continue;
        diagnostic_print_head(printer, group);
        if (count <= in_full || printer->verbose) {
            diagnostic_print_body(printer, summary, group);
            end_paragraph(printer);
        }
    }
    if (most > 0)
        printer_put_hidden(printer, count, most, standing == STANDING_NEW ? "findings" : "notes");
}

static void print_unjudged(const struct printer *printer, const struct sweep *sweep)
{
    unsigned count = 0;

    for (unsigned i = 0; i < sweep->trials->len; i++) {
        const struct trial *trial = sweep->trials->pdata[i];

        if (!trial_is_in_doubt(sweep, trial) || trial_state(trial) != COVERAGE_UNJUDGED ||
            (++count > SHOWN_UNJUDGED && !printer->verbose))
            continue;

        g_autofree char *place = frame_place(stack_user_frame(trial->stack));

        printer_put(printer, STYLE_BOLD, "%s: ", place);
        printer_put(printer, STYLE_WARNING, "warning: ");
        printer_put(printer, STYLE_PLAIN, "%s was not judged%s%s [%s]", trial->spec,
                    trial->reason ? ": " : "", trial->reason ? trial->reason : "",
                    verdict_names[trial->verdict]);
        printer_end_line(printer);
        if (count <= SHOWN_OUTPUTS || printer->verbose)
            diagnostic_print_last_words(printer, trial->output);
    }
    printer_put_hidden(printer, count, SHOWN_UNJUDGED, "such trials");
}

static void print_incomplete(const struct printer *printer, const char *message)
{
    printer_put(printer, STYLE_WARNING, "incomplete: ");
    printer_put(printer, STYLE_PLAIN, "%s", message);
    printer_end_line(printer);
}

/* A gap names the test whose clean run failed. */
static const struct clean_run *failed_run_of(const struct sweep *sweep, const struct gap *gap)
{
    for (unsigned i = 0; gap->kind == GAP_CLEAN_RUN_FAILED && i < sweep->clean_runs->len; i++) {
        const struct clean_run *run = sweep->clean_runs->pdata[i];
        g_autofree char *name = g_strconcat("the clean run of ", run->test, " ", nullptr);

        if (sweep->clean_runs->len == 1 || (run->test && g_str_has_prefix(gap->message, name)))
            return run;
    }
    return nullptr;
}

static void print_gaps(const struct printer *printer, const struct sweep *sweep)
{
    g_autofree char *unmodelled = why_unmodelled(sweep);
    unsigned outputs = 0;

    for (unsigned i = 0; i < sweep->gaps->len; i++) {
        const struct clean_run *run = failed_run_of(sweep, sweep->gaps->pdata[i]);

        print_incomplete(printer, ((const struct gap *)sweep->gaps->pdata[i])->message);
        if (run && (++outputs <= SHOWN_OUTPUTS || printer->verbose))
            diagnostic_print_last_words(printer, run->output);
    }
    if (unmodelled)
        print_incomplete(printer, unmodelled);
}

static void print_totals(const struct printer *printer, const struct summary *summary)
{
    g_autofree char *effort = summary_effort(summary);
    g_autofree char *headline = summary_headline(summary);
    unsigned sites = summary->coverage.sites->len;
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
                summary->coverage.sites_judged, sites, plural(sites));
    printer_end_line(printer);
    printer_put(printer, summary_passes(summary) ? STYLE_GOOD : STYLE_BAD, "%s", headline);
    printer_end_line(printer);
}

void terminal_write(const struct printer *printer, const struct summary *summary)
{
    print_first_to_fix(printer, summary);
    print_groups(printer, summary, STANDING_NEW, SHOWN_IN_FULL, SHOWN_FINDINGS);
    end_paragraph(printer);
    print_groups(printer, summary, STANDING_ACCEPTED, 0, 0);
    print_groups(printer, summary, STANDING_NOTE, 0, SHOWN_NOTES);
    print_unjudged(printer, summary->sweep);
    print_gaps(printer, summary->sweep);
    end_paragraph(printer);
    terminal_write_coverage(printer, summary);
    print_totals(printer, summary);
}
