/* gpufault sweep: its flags, and the commands that they name. */
#include "commands/command.h"
#include "commands/launch.h"
#include "process/interrupt.h"
#include "quantity.h"
#include "report/report.h"
#include "sweep/session.h"

#include <errno.h>
#include <unistd.h>

enum { JOB_LIMIT = 1024, SHARD_LIMIT = 100000 };

static struct {
    char **only, **skip, **modules, **skipped_modules;
    char *jobs, *rank, *shard, *budget, *timeout, *engine, *ctest, *tests, *input;
    gboolean quick, thorough;
} given;

static const GOptionEntry entries[] = {
    {"only", 0, 0, G_OPTION_ARG_STRING_ARRAY, &given.only,
     "Fail only these functions, globs, @classes or @libraries", "LIST"},
    {"skip", 0, 0, G_OPTION_ARG_STRING_ARRAY, &given.skip, "Never fail these", "LIST"},
    {"module", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.modules,
     "Fail only the calls that this program or library makes", "GLOB"},
    {"skip-module", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.skipped_modules,
     "Never fail the calls that this one makes", "GLOB"},
    {"rank", 0, 0, G_OPTION_ARG_STRING, &given.rank, "Fail only this rank of a job", "R"},
    {"quick", 0, 0, G_OPTION_ARG_NONE, &given.quick, "Make one trial for each site", NULL},
    {"thorough", 0, 0, G_OPTION_ARG_NONE, &given.thorough,
     "Also try every occurrence, every likely error, and poisoned outputs", NULL},
    {"budget", 0, 0, G_OPTION_ARG_STRING, &given.budget,
     "Stop after this long, such as 10m, with a partial report", "TIME"},
    {"timeout", 0, 0, G_OPTION_ARG_STRING, &given.timeout,
     "Call a trial hung only after this long without progress", "TIME"},
    {"jobs", 'j', 0, G_OPTION_ARG_STRING, &given.jobs, "Run this many trials at once", "N"},
    {"engine", 0, 0, G_OPTION_ARG_STRING, &given.engine, "How trials start: restart or auto",
     "ENGINE"},
    {"shard", 0, 0, G_OPTION_ARG_STRING, &given.shard, "Run part I of N, from 1", "I/N"},
    {"ctest", 0, 0, G_OPTION_ARG_FILENAME, &given.ctest,
     "Sweep the CTest suite of this build folder", "DIR"},
    {"tests", 0, 0, G_OPTION_ARG_STRING, &given.tests, "With --ctest: only tests that match",
     "REGEX"},
    {"input", 0, 0, G_OPTION_ARG_FILENAME, &given.input,
     "Give every run this file as its standard input", "FILE"},
    {0},
};

static void add_flags(GOptionContext *flags)
{
    g_option_context_add_main_entries(flags, entries, NULL);
    launch_add_flags(flags);
    report_add_flags(flags);
}

static bool blame_flag(const char *flag, struct error *err)
{
    struct error cause = *err;

    return error_set(err, "%s: %s", flag, cause.message);
}

static bool select_functions(char **lists, const char *flag, struct function_set *set,
                             struct error *err)
{
    for (char **list = lists; list && *list; list++) {
        g_auto(GStrv) selectors = g_strsplit_set(*list, ",; \t\r\n", -1);

        for (char **selector = selectors; *selector; selector++)
            if (**selector && !function_set_select(set, *selector, err))
                return blame_flag(flag, err);
    }
    return true;
}

static bool read_functions(struct function_set *chosen, struct error *err)
{
    struct function_set skipped = {0};

    if (!given.only)
        memset(chosen, 0xff, sizeof *chosen);
    if (!select_functions(given.only, "--only", chosen, err) ||
        !select_functions(given.skip, "--skip", &skipped, err))
        return false;
    FOR_EACH_FUNCTION (function, &skipped) {
        function_set_remove(chosen, function);
    }
    return true;
}

static bool read_number(char *text, const char *flag, unsigned least, unsigned most,
                        unsigned *number, struct error *err)
{
    guint64 value;

    if (!text)
        return true;
    if (!g_ascii_string_to_unsigned(g_strstrip(text), 10, least, most, &value, NULL))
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
    return read_number(parts[1], "--shard", 1, SHARD_LIMIT, &plan->shard_count, err) &&
           read_number(parts[0], "--shard", 1, plan->shard_count, &plan->shard, err);
}

static bool read_time(char *text, const char *flag, double *time_s, struct error *err)
{
    uint64_t time_ns;

    if (!text)
        return true;
    if (!quantity_parse_duration(g_strstrip(text), &time_ns, err))
        return blame_flag(flag, err);
    *time_s = (double)time_ns / 1e9;
    return time_ns > 0 || error_set(err, "%s: the time must be more than 0", flag);
}

static bool read_options(struct session_options *options, struct error *err)
{
    unsigned rank = 0;

    if (given.quick && given.thorough)
        return error_set(err, "give --quick or --thorough, not both");
    if (given.engine && g_ascii_strcasecmp(given.engine, "restart") != 0 &&
        g_ascii_strcasecmp(given.engine, "auto") != 0)
        return error_set(err, "--engine: '%s' is not restart or auto", given.engine);
    if (!read_number(given.rank, "--rank", 0, G_MAXINT, &rank, err))
        return false;
    options->plan.rank = given.rank ? (int)rank : NO_RANK;
    options->plan.depth = given.quick      ? DEPTH_QUICK
                          : given.thorough ? DEPTH_THOROUGH
                                           : DEPTH_NORMAL;
    options->plan.modules = given.modules;
    options->plan.skipped_modules = given.skipped_modules;
    return read_functions(&options->plan.functions, err) && read_shard(&options->plan, err) &&
           read_number(given.jobs, "--jobs", 1, JOB_LIMIT, &options->jobs, err) &&
           read_time(given.budget, "--budget", &options->budget_s, err) &&
           read_time(given.timeout, "--timeout", &options->timeout_s, err);
}

/* A file that the shell has put on our standard input is meant for the program. */
static char *input_file(void)
{
    g_autofree char *redirected = g_file_read_link("/proc/self/fd/0", NULL);

    if (given.input)
        return g_canonicalize_filename(given.input, NULL);
    return redirected && g_file_test(redirected, G_FILE_TEST_IS_REGULAR)
               ? g_steal_pointer(&redirected)
               : NULL;
}

static bool check_operands(char **command, struct error *err)
{
    if (given.ctest && (command[0] || given.input))
        return error_set(err, "--ctest names the commands; give no other, and no --input");
    if (!given.ctest && given.tests)
        return error_set(err, "--tests needs --ctest");
    if (!given.ctest && !command[0])
        return error_set(err, "a command is missing, as in 'gpufault sweep -- ./app'");
    if (given.input && access(given.input, R_OK) != 0)
        return error_set(err, "--input: cannot read %s: %s", given.input, g_strerror(errno));
    return true;
}

static GPtrArray *subjects_of(char **command, struct error *err)
{
    if (given.ctest)
        return ctest_subjects(given.ctest, given.tests, err);

    g_auto(GStrv) environment = g_get_environ();
    struct subject *subject = subject_new(command, environment, err);

    if (!subject)
        return NULL;

    GPtrArray *subjects = g_ptr_array_new_with_free_func((GDestroyNotify)subject_free);

    subject->input = input_file();
    g_ptr_array_add(subjects, subject);
    return subjects;
}

static int run(char **command, struct error *err)
{
    struct session_options options = {0};

    if (!read_options(&options, err) || !check_operands(command, err) || !report_prepare(err))
        return -1;

    g_autoptr(GPtrArray) subjects = subjects_of(command, err);

    if (!subjects)
        return -1;
    interrupt_catch();

    struct sweep *sweep = sweep_new();
    int status = session_run(subjects, &options, sweep, err) ? report_finish(sweep, err) : -1;

    sweep_free(sweep);
    return status;
}

const struct command sweep_command = {
    .name = "sweep",
    .operands = "-- COMMAND...",
    .summary = "Fail every GPU call site of a program in turn, and judge what it did",
    .description = "Exit status: 0 no findings, 1 findings, 125 nothing could be judged.",
    .add_flags = add_flags,
    .runs_a_program = true,
    .run = run,
};
