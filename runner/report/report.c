#include "report/report.h"

#include "model/policy.h"
#include "process/interrupt.h"
#include "process/progress.h"
#include "report/accepted.h"
#include "report/accepted_file.h"
#include "report/destination.h"
#include "report/formats.h"
#include "report/text.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static void (*const writers[FILE_COUNT])(GString *, const struct summary *) = {
    [FILE_JUNIT] = junit_write,
    [FILE_SARIF] = sarif_write,
    [FILE_HTML] = html_write,
    [FILE_LCOV] = lcov_write,
};

/* What one file is made from. */
struct contents {
    enum file file;
    const struct summary *summary;
    json_t *to_accept;
};

void report_add_flags(struct report *report, GOptionContext *context)
{
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_FILENAME, &report->paths[FILE_JSON],
         "Write the whole result as JSON; - is standard output", "FILE"},
        {"junit", 0, 0, G_OPTION_ARG_FILENAME, &report->paths[FILE_JUNIT],
         "Write JUnit XML, a test case for each trial", "FILE"},
        {"sarif", 0, 0, G_OPTION_ARG_FILENAME, &report->paths[FILE_SARIF],
         "Write SARIF, for code scanning", "FILE"},
        {"html", 0, 0, G_OPTION_ARG_FILENAME, &report->paths[FILE_HTML],
         "Write a page of error-path coverage", "FILE"},
        {"lcov", 0, 0, G_OPTION_ARG_FILENAME, &report->paths[FILE_LCOV],
         "Write error-path coverage for genhtml, Codecov and editors", "FILE"},
        {"min-coverage", 0, 0, G_OPTION_ARG_STRING, &report->min_coverage,
         "Fail unless this share of the lines with GPU calls was tested", "PERCENT"},
        {"allow-incomplete", 0, 0, G_OPTION_ARG_NONE, &report->allow_incomplete,
         "Pass although a clean run failed or a trial was not judged", nullptr},
        {"accepted", 0, 0, G_OPTION_ARG_FILENAME, &report->accepted,
         "Fail only on findings that are not in this file", "FILE"},
        {"write-accepted", 0, 0, G_OPTION_ARG_FILENAME, &report->paths[FILE_ACCEPTED],
         "Accept every finding, and write them to this file", "FILE"},
        {"fail-on", 0, 0, G_OPTION_ARG_STRING_ARRAY, &report->fail_on,
         "Also fail on these verdicts or kinds of note, such as aborted", "LIST"},
        {"strict", 0, 0, G_OPTION_ARG_NONE, &report->strict, "Make every note a finding", nullptr},
        {"verbose", 'v', 0, G_OPTION_ARG_NONE, &report->verbose,
         "Show every finding and note in full, and the coverage of each line", nullptr},
        {"color", 0, 0, G_OPTION_ARG_STRING, &report->colour,
         "Colour the report: auto, always or never", "WHEN"},
        {0},
    };

    g_option_context_add_main_entries(context, entries, nullptr);
}

static bool colour_is(const struct report *report, const char *choice)
{
    return g_ascii_strcasecmp(report->colour ? report->colour : "auto", choice) == 0;
}

static bool paths_check(const struct report *report, struct error *err)
{
    for (int file = 0; file < FILE_COUNT; file++) {
        const char *path = report->paths[file];

        if (!path)
            continue;
        if (!destination_check(path, err))
            return false;
        for (int other = 0; other < file; other++)
            if (report->paths[other] && destination_same(path, report->paths[other]))
                return error_set(err, "two reports would both be written to %s", path);
        if (file != FILE_ACCEPTED && report->accepted && destination_same(path, report->accepted))
            return error_set(err, "a report would replace the accepted findings in %s", path);
    }
    return true;
}

static bool read_percent(const char *text, double *percent, struct error *err)
{
    g_autofree char *number = g_strdelimit(g_strdup(text), ",", '.');

    *percent = g_ascii_strtod(number, nullptr);
    return (g_regex_match_simple("^\\s*(\\d+\\.?\\d*|\\.\\d+)\\s*%?\\s*$", number, G_REGEX_RAW,
                                 0) &&
            *percent <= 100) ||
           error_set(err, "--min-coverage: '%s' is not a percentage from 0 to 100", text);
}

bool report_prepare(struct report *report, struct error *err)
{
    const char *replaced = report->paths[FILE_ACCEPTED];
    struct error problem;

    report->policy.strict = report->strict;
    report->demands.allow_incomplete = report->allow_incomplete;
    report->demands.has_min_coverage = report->min_coverage != nullptr;
    if (report->min_coverage &&
        !read_percent(report->min_coverage, &report->demands.min_coverage_percent, err))
        return false;
    for (char **words = report->fail_on; words && *words; words++)
        if (!policy_forbid(&report->policy, *words, &problem))
            return error_set(err, "--fail-on: %s", problem.message);
    if (!colour_is(report, "auto") && !colour_is(report, "always") && !colour_is(report, "never"))
        return error_set(err, "--color takes auto, always or never, not '%s'", report->colour);
    if (!paths_check(report, err))
        return false;
    if (replaced && g_file_test(replaced, G_FILE_TEST_IS_REGULAR))
        report->replaced_entries = accepted_load(replaced, err);
    else
        report->replaced_entries = json_array();
    if (report->replaced_entries && report->accepted)
        report->accepted_entries = accepted_load(report->accepted, err);
    return report->replaced_entries && (report->accepted_entries || !report->accepted);
}

const char *report_find_output(const struct report *report,
                               bool (*matches)(const char *path, void *data), void *data)
{
    for (int file = 0; file < FILE_COUNT; file++)
        if (report->paths[file] && matches(report->paths[file], data))
            return report->paths[file];
    return nullptr;
}

static bool path_is_stdout(const char *path, void *unused G_GNUC_UNUSED)
{
    return destination_is_stdout(path);
}

static void print_to_terminal(const struct report *report, const struct summary *summary,
                              unsigned fixed)
{
    FILE *stream = report_find_output(report, path_is_stdout, nullptr) ? stderr : stdout;
    const char *no_colour = g_getenv("NO_COLOR");
    bool can_colour = isatty(fileno(stream)) && !(no_colour && *no_colour) &&
                      g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    g_autoptr(GString) text = g_string_new(nullptr);
    bool colour = colour_is(report, "always") || (colour_is(report, "auto") && can_colour);
    const struct printer printer = {text, colour ? MEDIUM_COLOUR : MEDIUM_PLAIN, report->verbose};

    if (fixed > 0) {
        const char *written = report->paths[FILE_ACCEPTED];

        printer_put(&printer, STYLE_PLAIN, "%s: %u accepted finding%s not seen%s",
                    written ? written : report->accepted, fixed, fixed == 1 ? " was" : "s were",
                    written ? ", and so dropped" : "; --write-accepted brings the file up to date");
        printer_end_line(&printer);
    }
    if (report->min_coverage && summary->sweep->shard > 0) {
        printer_put(&printer, STYLE_WARNING,
                    "a shard has only part of the coverage; give --min-coverage to the 'gpufault "
                    "report' that merges the shards");
        printer_end_line(&printer);
    }
    terminal_write(&printer, summary);
    fputs(text->str, stream);
    fflush(stream);
}

static void write_contents(FILE *stream, const void *data)
{
    const struct contents *contents = data;
    g_autoptr(GString) text = g_string_new(nullptr);

    if (contents->file == FILE_JSON)
        json_write(stream, contents->summary);
    else if (contents->file == FILE_ACCEPTED)
        accepted_write(text, contents->to_accept);
    else
        writers[contents->file](text, contents->summary);
    fwrite(text->str, 1, text->len, stream);
}

/* Goes on after a failure, since the sweep may have taken hours. */
static bool write_files(const struct report *report, const struct summary *summary,
                        json_t *to_accept, struct error *err)
{
    bool all_written = true;

    for (int file = 0; file < FILE_COUNT; file++)
        if (report->paths[file])
            all_written &= destination_write(report->paths[file], write_contents,
                                             &(struct contents){file, summary, to_accept}, err);
    return all_written;
}

static int exit_status(const struct summary *summary, struct error *err)
{
    bool has_findings = summary->standings[STANDING_NEW] > 0;

    if (interrupt_signal())
        return 128 + interrupt_signal();
    if (!summary->no_pass || (has_findings && !sweep_has_gap(summary->sweep, GAP_SHARD_MISSING)))
        return !summary_passes(summary);

    g_autofree char *reason = text_one_line(summary->no_pass);

    if (summary->may_be_allowed)
        error_set(err, "the result is incomplete, which only --allow-incomplete lets pass: %s",
                  reason);
    else
        error_set(err, "%s", reason);
    return -1;
}

int report_finish(struct report *report, struct sweep *sweep, struct error *err)
{
    json_auto_t *to_accept = nullptr;
    unsigned fixed = 0;
    struct summary summary;

    progress_clear();
    /* Past a limit on file size, fail with an error and remove the unfinished file. */
    signal(SIGXFSZ, SIG_IGN);
    for (unsigned i = 0; i < sweep->trials->len; i++)
        policy_apply(&report->policy, sweep->trials->pdata[i]);
    if (report->paths[FILE_ACCEPTED]) {
        to_accept = accepted_collect(sweep, report->replaced_entries, &fixed);
        accepted_mark(to_accept, sweep);
    } else if (report->accepted_entries) {
        fixed = accepted_mark(report->accepted_entries, sweep);
    }
    summary_init(&summary, sweep, &report->demands);

    /* Files come first, so that a closed pipe on standard output cannot cost them. */
    bool written = write_files(report, &summary, to_accept, err);
    int status = written ? exit_status(&summary, err) : -1;

    print_to_terminal(report, &summary, fixed);
    summary_clear(&summary);
    return status;
}
