/* gpufault sweep: its flags, and the commands that they name. */
#include "commands/command.h"
#include "commands/sweep_flags.h"

static struct {
    char **only, **skip, **modules, **skipped_modules;
    char *rank, *engine, *changed_since;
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
    {"changed-since", 0, 0, G_OPTION_ARG_STRING, &given.changed_since,
     "Fail only the calls whose stacks have a line that changed since this git commit", "REF"},
    {"rank", 0, 0, G_OPTION_ARG_STRING, &given.rank, "Fail only this rank of a job", "R"},
    {"quick", 0, 0, G_OPTION_ARG_NONE, &given.quick, "Make one trial for each site", nullptr},
    {"thorough", 0, 0, G_OPTION_ARG_NONE, &given.thorough,
     "Also try every occurrence, every likely error, and poisoned outputs", nullptr},
    {"engine", 0, 0, G_OPTION_ARG_STRING, &given.engine, "How trials start: auto, restart or fork",
     "ENGINE"},
    {0},
};

static void add_flags(GOptionContext *flags)
{
    g_option_context_add_main_entries(flags, entries, nullptr);
    sweep_flags_add(flags);
}

static bool select_functions(char **lists, const char *flag, struct function_set *set,
                             struct error *err)
{
    for (char **list = lists; list && *list; list++) {
        g_auto(GStrv) selectors = g_strsplit_set(*list, ",; \t\r\n", -1);

        for (char **selector = selectors; *selector; selector++)
            if (**selector && !function_set_select(set, *selector, err))
                return flag_blame(flag, err);
    }
    return true;
}

static bool read_functions(struct function_set *chosen, struct error *err)
{
    struct function_set skipped = {};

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

static bool read_engine(enum engine_choice *engine, struct error *err)
{
    static const char *const names[] = {[ENGINE_CHOICE_AUTO] = "auto",
                                        [ENGINE_CHOICE_RESTART] = "restart",
                                        [ENGINE_CHOICE_FORK] = "fork"};

    for (*engine = 0; *engine < G_N_ELEMENTS(names); ++*engine)
        if (!given.engine || g_ascii_strcasecmp(given.engine, names[*engine]) == 0)
            return true;
    return error_set(err, "--engine: '%s' is not auto, restart or fork", given.engine);
}

static bool read_options(struct sweep_options *options, struct error *err)
{
    unsigned rank = 0;

    if (given.quick && given.thorough)
        return error_set(err, "give --quick or --thorough, not both");
    if (!read_engine(&options->engine, err))
        return false;
    if (!flag_read_number(given.rank, "--rank", 0, G_MAXINT, &rank, err))
        return false;
    options->plan.rank = given.rank ? (int)rank : NO_RANK;
    options->plan.depth = given.quick      ? DEPTH_QUICK
                          : given.thorough ? DEPTH_THOROUGH
                                           : DEPTH_NORMAL;
    options->plan.modules = given.modules;
    options->plan.skipped_modules = given.skipped_modules;
    return read_functions(&options->plan.functions, err);
}

static int sweep_with(const struct changes *changes, char **command, struct error *err)
{
    struct sweep_options options = {.plan.changes = changes};

    if (!read_options(&options, err))
        return -1;

    struct suite *suite = sweep_flags_read(command, &options, err);

    if (!suite)
        return -1;

    struct sweep *sweep = sweep_new();

    sweep->narrowed = given.only || given.skip || given.modules || given.skipped_modules ||
                      given.rank || given.quick || changes;
    sweep->changed_since = g_strdup(given.changed_since);

    return sweep_flags_report(suite, sweep, sweep_run(suite, &options, sweep, err), err);
}

static int run(char **command, struct error *err)
{
    struct changes *changes =
        given.changed_since ? changes_read(g_strstrip(given.changed_since), err) : nullptr;

    if (given.changed_since && !changes && !flag_blame("--changed-since", err))
        return -1;

    int status = sweep_with(changes, command, err);

    changes_free(changes);
    return status;
}

const struct command sweep_command = {
    .name = "sweep",
    .operands = "-- COMMAND...",
    .summary = "Fail every GPU call site of a program in turn, and judge what it did",
    .description = "Exit status: 0 no findings; 1 findings, or too little coverage; 125 the result "
                   "is incomplete.",
    .add_flags = add_flags,
    .runs_a_program = true,
    .run = run,
};
