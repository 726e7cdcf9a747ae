/* gpufault chaos: many runs with random faults. */
#include "chaos/search.h"
#include "commands/command.h"
#include "commands/sweep_flags.h"
#include "settings.h"
#include "spec.h"

#include <stdio.h>
#include <string.h>

constexpr int DEFAULT_RUNS = 200;

static struct {
    char **specs;
    char *runs, *seed;
} given;

static void add_flags(GOptionContext *flags)
{
    static const GOptionEntry entries[] = {
        {"spec", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.specs,
         "Random rules, such as @alloc:2%; may be repeated", "SPEC"},
        {"runs", 0, 0, G_OPTION_ARG_STRING, &given.runs,
         "Make this many runs; 200 unless there is a --budget", "N"},
        {"seed", 0, 0, G_OPTION_ARG_STRING, &given.seed,
         "The first run's seed; each run takes the next", "N"},
        {0},
    };

    g_option_context_add_main_entries(flags, entries, nullptr);
    sweep_flags_add(flags);
}

/* Also says which functions the runs can fail. */
static bool check_spec(const char *text, struct function_set *functions, struct error *err)
{
    struct spec spec;

    if (!text) {
        memset(functions, 0xff, sizeof *functions);
        return true;
    }
    if (!spec_parse_for_process(&spec, text, err))
        return false;
    for (size_t i = 0; i < spec.rule_count; i++)
        function_set_join(functions, &spec.rules[i].functions);

    bool is_random = spec_is_random(&spec);

    spec_free(&spec);
    return is_random || error_set(err, "the spec has no random rule, so every run would be the "
                                       "same; one looks like @alloc:2%%");
}

static int search(char **command, const struct settings *settings, const char *spec,
                  struct error *err)
{
    struct search_options options = {
        .sweep.plan = {.depth = DEPTH_QUICK, .rank = NO_RANK},
        .spec = spec,
        .first_seed = settings->has_seed ? settings->seed : g_random_int(),
    };

    if (!check_spec(spec, &options.sweep.plan.functions, err) ||
        !flag_read_number(given.runs, "--runs", 1, CHAOS_RUN_LIMIT, &options.runs, err))
        return -1;

    struct suite *suite = sweep_flags_read(command, &options.sweep, err);

    if (!suite)
        return -1;
    if (options.runs == 0 && options.sweep.budget_s == 0)
        options.runs = DEFAULT_RUNS;
    if (!settings->has_seed)
        fprintf(stderr, "gpufault: --seed %" PRIu64 " repeats these runs\n", options.first_seed);

    struct sweep *sweep = sweep_new();

    return sweep_flags_report(suite, sweep, search_run(suite, &options, sweep, err), err);
}

static int run(char **command, struct error *err)
{
    struct settings settings;

    if (!settings_read(&settings, err) || !settings_apply(&settings, "FAULT_SEED", given.seed, err))
        return -1;
    if (given.specs || !settings.spec_file) {
        g_autofree char *spec =
            given.specs ? g_strjoinv("\n", given.specs) : g_strdup(settings.spec);

        return search(command, &settings, spec, err);
    }

    g_autofree char *stored = spec_read_file(settings.spec_file, err);
    g_autofree char *spec = stored ? g_strjoin("\n", stored, settings.spec, nullptr) : nullptr;

    return spec ? search(command, &settings, spec, err) : -1;
}

const struct command chaos_command = {
    .name = "chaos",
    .operands = "-- COMMAND...",
    .summary = "Run a program many times with random faults, and shrink the runs that fail",
    .description =
        "Without --spec or FAULT_SPEC, it fails allocations, copies, launches, waits and library\n"
        "calls at several rates that suit the program.\n\n"
        "Exit status: 0 no findings, 1 findings, 125 nothing could be judged.\n",
    .add_flags = add_flags,
    .runs_a_program = true,
    .run = run,
};
