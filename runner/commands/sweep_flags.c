#include "commands/sweep_flags.h"

#include "engine/kept_runs.h"
#include "process/interrupt.h"
#include "process/launch.h"
#include "quantity.h"
#include "report/report.h"
#include "symbols/ownership.h"

#include <errno.h>
#include <unistd.h>

constexpr int JOB_LIMIT = 1024;
constexpr int SHARD_LIMIT = 100000;

static struct {
    char *jobs, *shard, *budget, *timeout, *ctest, *tests, *config, *input;
    char *keep_runs, *replay_runs;
    char **ignored_lines, **ignored_files, **own, **foreign, **never_exit;
    struct launch_options launch;
    struct report report;
} given;

static const GOptionEntry entries[] = {
    {"budget", 0, 0, G_OPTION_ARG_STRING, &given.budget, "Stop after this long, such as 10m",
     "TIME"},
    {"timeout", 0, 0, G_OPTION_ARG_STRING, &given.timeout,
     "Give a trial this long without progress", "TIME"},
    {"jobs", 'j', 0, G_OPTION_ARG_STRING, &given.jobs, "Run this many trials at once", "N"},
    {"shard", 0, 0, G_OPTION_ARG_STRING, &given.shard, "Run part I of N, from 1", "I/N"},
    {"ctest", 0, 0, G_OPTION_ARG_FILENAME, &given.ctest,
     "Take the commands from the CTest suite of this build folder", "DIR"},
    {"tests", 0, 0, G_OPTION_ARG_STRING, &given.tests, "With --ctest: only tests that match",
     "REGEX"},
    {"build-config", 'C', 0, G_OPTION_ARG_STRING, &given.config,
     "With --ctest: the configuration; the default is the first that is built", "CONFIG"},
    {"input", 0, 0, G_OPTION_ARG_FILENAME, &given.input,
     "Give every run this file as its standard input", "FILE"},
    {"check", 0, 0, G_OPTION_ARG_FILENAME, &given.launch.check,
     "Run this after each run that exits 0, with that run's output as its input; status 0 means "
     "that the result is right",
     "COMMAND"},
    {"ignore-output", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.ignored_lines,
     "Lines that match are not results", "REGEX"},
    {"ignore-file", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.ignored_files,
     "Files that match are not results", "GLOB"},
    {"own", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.own,
     "Sources or libraries that match are yours, wherever they are installed", "GLOB"},
    {"foreign", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.foreign,
     "Those that match are not yours, and their defects are notes", "GLOB"},
    {"never-exit", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.never_exit,
     "Those that match must never call exit or abort", "GLOB"},
    {"keep-runs", 0, 0, G_OPTION_ARG_FILENAME, &given.keep_runs,
     "Keep what each run did in this folder", "DIR"},
    {"replay-runs", 0, 0, G_OPTION_ARG_FILENAME, &given.replay_runs,
     "Judge the runs that were kept there, and run nothing", "DIR"},
    {0},
};

void sweep_flags_add(GOptionContext *flags)
{
    g_option_context_add_main_entries(flags, entries, nullptr);
    launch_add_flags(flags, &given.launch);
    report_add_flags(&given.report, flags);
}

bool flag_blame(const char *flag, struct error *err)
{
    struct error cause = *err;

    return error_set(err, "%s: %s", flag, cause.message);
}

bool flag_read_number(char *text, const char *flag, unsigned least, unsigned most, unsigned *number,
                      struct error *err)
{
    guint64 value;

    if (!text)
        return true;
    if (!g_ascii_string_to_unsigned(g_strstrip(text), 10, least, most, &value, nullptr))
        return error_set(err, "%s: '%s' is not a number from %u to %u", flag, text, least, most);
    *number = value;
    return true;
}

static bool read_shard(struct plan_options *plan, struct error *err)
{
    if (!given.shard)
        return true;

    g_auto(GStrv) parts = g_strsplit(given.shard, "/", -1);

    if (g_strv_length(parts) != 2)
        return error_set(err, "--shard: write the part and the number of parts, such as 2/8");
    return flag_read_number(parts[1], "--shard", 1, SHARD_LIMIT, &plan->shard_count, err) &&
           flag_read_number(parts[0], "--shard", 1, plan->shard_count, &plan->shard, err);
}

static bool read_time(char *text, const char *flag, double *time_s, struct error *err)
{
    uint64_t time_ns;

    if (!text)
        return true;

    /* A bare number is seconds, as for timeout(1) and ctest. */
    bool is_bare = *g_strstrip(text) && strspn(text, "0123456789.") == strlen(text);
    g_autofree char *with_unit = g_strconcat(text, is_bare ? "s" : "", nullptr);

    if (!quantity_parse_duration(with_unit, &time_ns, err))
        return flag_blame(flag, err);
    *time_s = (double)time_ns / 1e9;
    return time_ns > 0 || error_set(err, "%s: the time must be more than 0", flag);
}

/* A file that the shell has put on our standard input is meant for the program. */
static char *input_file(void)
{
    g_autofree char *redirected = g_file_read_link("/proc/self/fd/0", nullptr);

    if (given.input)
        return g_canonicalize_filename(given.input, nullptr);
    return redirected && g_file_test(redirected, G_FILE_TEST_IS_REGULAR)
               ? g_steal_pointer(&redirected)
               : nullptr;
}

static bool check_operands(char **command, struct error *err)
{
    if (given.ctest && (command[0] || given.input))
        return error_set(err, "--ctest names the commands; give no other, and no --input");
    if (!given.ctest && (given.tests || given.config))
        return error_set(err, "--tests and --build-config need --ctest");
    if (!given.ctest && !command[0])
        return error_set(err, "a command is missing, as in '%s -- ./app'", g_get_prgname());
    if (given.input && access(given.input, R_OK) != 0)
        return error_set(err, "--input: cannot read %s: %s", given.input, g_strerror(errno));
    return true;
}

static bool read_expectations(struct expectations *expectations, struct error *err)
{
    g_autoptr(GString) pattern = g_string_new(nullptr);
    g_autoptr(GError) error = nullptr;

    for (char **regex = given.ignored_lines; regex && *regex; regex++)
        g_string_append_printf(pattern, "%s(?:%s)", pattern->len ? "|" : "", *regex);
    *expectations = (struct expectations){
        pattern->len ? g_regex_new(pattern->str, G_REGEX_RAW, 0, &error) : nullptr,
        given.ignored_files, given.never_exit};
    if (given.keep_runs && given.replay_runs)
        return error_set(err, "give --keep-runs or --replay-runs, not both");
    return (!error || error_set(err, "--ignore-output: %s", error->message)) &&
           (!(given.keep_runs || given.replay_runs) ||
            kept_runs_start(given.keep_runs ? given.keep_runs : given.replay_runs,
                            given.replay_runs, err));
}

/* The injector needs these too, and matches whole paths only. */
static void export_globs(const char *variable, char **globs)
{
    g_autoptr(GString) list = g_string_new(nullptr);

    for (char **glob = globs; glob && *glob; glob++) {
        g_autofree char *bare = g_canonicalize_filename(g_strstrip(*glob), "/");
        const char *start = **glob == '/' ? "" : "*";

        g_string_append_printf(list, "%s%s%s:%s%s/*", list->len ? ":" : "", start, bare, start,
                               bare);
    }
    if (globs)
        g_setenv(variable, list->str, true);
}

static struct suite *suite_of(char **command, struct error *err)
{
    if (given.ctest)
        return suite_of_ctest(&given.launch, given.ctest, given.tests, given.config, err);

    g_auto(GStrv) environment = g_get_environ();
    struct subject *subject = subject_new(&given.launch, command, environment, err);

    if (!subject)
        return nullptr;

    subject->input = input_file();
    return suite_of_one(subject);
}

struct suite *sweep_flags_read(char **command, struct sweep_options *options, struct error *err)
{
    export_globs(OWN_VARIABLE, given.own);
    export_globs(FOREIGN_VARIABLE, given.foreign);

    bool is_good = read_expectations(&options->expectations, err) &&
                   read_shard(&options->plan, err) &&
                   flag_read_number(given.jobs, "--jobs", 1, JOB_LIMIT, &options->jobs, err) &&
                   read_time(given.budget, "--budget", &options->budget_s, err) &&
                   read_time(given.timeout, "--timeout", &options->timeout_s, err) &&
                   check_operands(command, err) && report_prepare(&given.report, err);
    struct suite *suite = is_good ? suite_of(command, err) : nullptr;

    options->policy = &given.report.policy;
    if (suite)
        interrupt_catch();
    return suite;
}

int sweep_flags_report(struct suite *suite, struct sweep *sweep, bool has_run, struct error *err)
{
    suite_free(suite);
    sweep->narrowed |= given.tests != nullptr;

    int status = has_run ? report_finish(&given.report, sweep, err) : -1;

    sweep_free(sweep);
    return status;
}
