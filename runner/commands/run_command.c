/* gpufault run: one command under the injector. */
#include "commands/command.h"
#include "commands/spec_help.h"
#include "commands/tally_check.h"
#include "ctest/offer.h"
#include "process/foreground.h"
#include "process/launch.h"
#include "recording/replay.h"
#include "settings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

/* The kernel refuses a variable of twice this length. */
constexpr int MAX_VARIABLE_BYTES = 64 << 10;

static struct {
    char **specs;
    char *spec_file, *replay, *seed, *log, *test, *mark, *sweep;
    gboolean allow_unfired, no_leaks, control, no_preload;
    struct launch_options launch;
} flags;

static void add_flags(GOptionContext *context)
{
    static const GOptionEntry entries[] = {
        {"spec", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &flags.specs,
         "The rules; may be repeated. The default is FAULT_SPEC", "SPEC"},
        {"spec-file", 0, 0, G_OPTION_ARG_FILENAME, &flags.spec_file, "Read rules from a file",
         "FILE"},
        {"seed", 0, 0, G_OPTION_ARG_FILENAME, &flags.seed, "The seed of random rules", "N"},
        {"log", 0, 0, G_OPTION_ARG_FILENAME, &flags.log, "Write one line of JSON for each fault",
         "FILE"},
        {"replay", 0, 0, G_OPTION_ARG_FILENAME, &flags.replay,
         "Inject exactly the faults of an earlier log", "FILE"},
        {"allow-unfired", 0, 0, G_OPTION_ARG_NONE, &flags.allow_unfired,
         "Exit as the command does even if a rule fired in no process", nullptr},
        {"no-leaks", 0, 0, G_OPTION_ARG_NONE, &flags.no_leaks,
         "Exit with 125 if a process exits with GPU resources still live", nullptr},
        {"control", 0, 0, G_OPTION_ARG_NONE, &flags.control,
         "Let 'gpufault set' change the rules while the command runs", nullptr},
        {"as-test", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &flags.test,
         "Run as this test of a CTest suite", "NAME"},
        {"mark", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &flags.mark,
         "The test must have a fault; make this file if it has", "FILE"},
        {"no-preload", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &flags.no_preload,
         "Only programs that link the injector have it", nullptr},
        {"for-sweep", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &flags.sweep,
         "Offer the test to the sweep in this process", "PID"},
        {0},
    };

    g_option_context_add_main_entries(context, entries, nullptr);
    launch_add_flags(context, &flags.launch);
}

static char *read_replay(struct error *err)
{
    FILE *log = fopen(flags.replay, "re");
    char *text = nullptr;

    if (flags.specs || flags.spec_file)
        error_set(err, "--replay injects exactly the log's faults, so it takes no other rules");
    else if (!log)
        error_set(err, "cannot read %s: %s", flags.replay, strerror(errno));
    else
        text = replay_spec(log, flags.replay, err);
    if (log)
        fclose(log);
    return text;
}

static char *read_rules(const struct settings *inherited, struct error *err)
{
    bool has_flags = flags.specs || flags.spec_file;
    const char *path = has_flags ? flags.spec_file : inherited->spec_file;

    if (flags.replay)
        return read_replay(err);

    g_autofree char *stored = path ? spec_read_file(path, err) : g_strdup("");
    g_autofree char *given = flags.specs ? g_strjoinv("\n", flags.specs)
                                         : g_strdup(has_flags ? nullptr : inherited->spec);

    return stored ? g_strconcat(stored, *stored && given ? "\n" : "", given, nullptr) : nullptr;
}

static void set(char ***environment, const char *name, const char *value)
{
    *environment = value ? g_environ_setenv(*environment, name, value, true)
                         : g_environ_unsetenv(*environment, name);
}

static bool pass_rules(char ***environment, const char *text, struct error *err)
{
    size_t length = strlen(text);

    set(environment, "FAULT_SPEC", length <= MAX_VARIABLE_BYTES ? text : nullptr);
    set(environment, "FAULT_SPEC_FILE", nullptr);
    if (length <= MAX_VARIABLE_BYTES)
        return true;

    int file = memfd_create("gpufault-spec", MFD_CLOEXEC);
    g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", getpid(), file);

    set(environment, "FAULT_SPEC_FILE", path);
    return (file >= 0 && write(file, text, length) == (ssize_t)length) ||
           error_set(err, "cannot keep the spec in memory: %s", strerror(errno));
}

static bool pass_seed(char ***environment, struct settings *settings, const struct spec *spec,
                      struct error *err)
{
    if (!settings_apply(settings, "FAULT_SEED", flags.seed, err))
        return false;
    if (!settings->has_seed && !spec_is_random(spec))
        return true;

    g_autofree char *seed =
        g_strdup_printf("%" G_GUINT64_FORMAT, settings->has_seed ? settings->seed : g_random_int());

    if (!settings->has_seed)
        fprintf(stderr, "gpufault: " SEED_NOTICE "\n", seed, seed);
    set(environment, "FAULT_SEED", seed);
    return true;
}

/* --log starts the file anew, except where the other ranks of a job are starting too. */
static bool pass_log(char ***environment, const struct settings *settings, struct error *err)
{
    const char *name = flags.log ? flags.log : settings->log;

    if (!name)
        return true;

    g_autofree char *path = g_canonicalize_filename(name, nullptr);
    int file =
        open(path, O_WRONLY | O_CREAT | (flags.log && settings->rank < 0 ? O_TRUNC : 0), 0666);

    if (file < 0)
        return error_set(err, "cannot write the fault log %s: %s", name, strerror(errno));
    close(file);
    set(environment, "FAULT_LOG", path);
    return true;
}

/* With WILL_FAIL or PASS_REGULAR_EXPRESSION, CTest could take any exit status for a pass. */
static int fail(int status)
{
    return flags.test ? foreground_end_as(W_EXITCODE(0, SIGABRT)) : status;
}

static int finish(int wait_status, const struct tally *tally, const struct spec *spec)
{
    enum unfired_policy policy = flags.mark            ? UNFIRED_SKIPS
                                 : flags.test          ? UNFIRED_IS_ALLOWED
                                 : flags.allow_unfired ? UNFIRED_IS_ALLOWED
                                                       : UNFIRED_FAILS;
    bool is_interrupted = WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == SIGINT;

    if (flags.mark && tally_has_fault(tally, spec))
        g_file_set_contents_full(flags.mark, "", 0, G_FILE_SET_CONTENTS_NONE, DEFFILEMODE, nullptr);
    /* A fixture's test has now done its work for the other tests, and can be swept. */
    if (flags.sweep && tally->has_gpu_library && wait_status == 0)
        offer_make(flags.sweep);
    if (!tally_stands(tally, spec, policy, wait_status == 0) && !is_interrupted)
        return fail(GF_EXIT_STATUS);
    return foreground_end_as(wait_status);
}

static int run_with_rules(char **command, struct settings *settings, const char *text,
                          const struct spec *spec, struct error *err)
{
    g_auto(GStrv) inherited = g_get_environ();
    g_auto(GStrv) environment = launch_environment(&flags.launch, inherited, err);
    struct tally *enclosing = settings->tally ? tally_open(settings->tally) : nullptr;
    char tally_path[64];
    struct tally *tally = environment ? tally_create(spec, tally_path, err) : nullptr;

    if (!tally || !pass_rules(&environment, text, err) ||
        !pass_seed(&environment, settings, spec, err) || !pass_log(&environment, settings, err))
        return -1;
    tally->checks_leaks = flags.no_leaks || (enclosing && enclosing->checks_leaks);
    set(&environment, "FAULT_TALLY", tally_path);
    if (flags.control)
        set(&environment, "FAULT_CONTROL", "1");
    if (flags.test)
        set(&environment, "FAULT_SCOPE", flags.test);
    if (flags.no_preload)
        set(&environment, "LD_PRELOAD", g_getenv("LD_PRELOAD"));

    int wait_status = foreground_run(command, environment);

    if (wait_status < 0)
        return fail(-wait_status);
    if (enclosing)
        tally_pass_on(tally, spec, enclosing);
    return finish(wait_status, tally, spec);
}

static bool has_rule_flag(char **command)
{
    for (; *command; command++)
        if (g_regex_match_simple("^--(spec|spec-file|replay)(=|$)", *command, G_REGEX_RAW, 0))
            return true;
    return false;
}

/* A run with no rule must not pass for a run with faults, as with --spec "$UNSET". */
static bool accept_no_rule(char **command, const struct settings *settings, struct error *err)
{
    if (flags.allow_unfired)
        return true;
    if (flags.replay)
        return error_set(err, "%s has no fault to replay", flags.replay);
    if (flags.specs || flags.spec_file || settings->spec || settings->spec_file)
        return error_set(err, "the spec has no rule; one looks like cudaMalloc:3:2");
    if (strcmp(command[-1], "--") != 0 && has_rule_flag(command))
        return error_set(err,
                         "there is no rule, because flags after '%s' go to it; write "
                         "gpufault run --spec SPEC -- %s",
                         command[0], command[0]);
    if (!flags.test && !flags.control && !flags.launch.device && !flags.launch.memory &&
        !settings->memory_bytes && !flags.no_leaks)
        fputs("gpufault: no rule was given, so no call fails unless the program arms one\n",
              stderr);
    return true;
}

static int run_command_line(char **command, struct error *err)
{
    struct settings settings;
    struct spec spec;

    if (!command[0]) {
        error_set(err, "name a command: gpufault run --spec cudaMalloc:3:2 -- ./program");
        return -1;
    }

    g_autofree char *text = settings_read(&settings, err) ? read_rules(&settings, err) : nullptr;

    if (!text || !spec_parse_for_process(&spec, text, err))
        return -1;

    int status = -1;

    if (spec.rule_count > 0 || accept_no_rule(command, &settings, err))
        status = run_with_rules(command, &settings, spec.rule_count > 0 ? text : "", &spec, err);
    spec_free(&spec);
    return status;
}

static int run(char **command, struct error *err)
{
    if (flags.sweep && !offer_make(flags.sweep)) {
        tally_say_skipped("the sweep has run it");
        return 0;
    }

    int status = run_command_line(command, err);

    if (status >= 0 || !flags.test)
        return status;
    fprintf(stderr, "gpufault: %s\n", err->message);
    return fail(GF_EXIT_STATUS);
}

const struct command run_command = {
    .name = "run",
    .operands = "-- COMMAND...",
    .summary = "Run a command, making the chosen GPU calls fail",
    .description = SPEC_HELP
    "\n"
    "The exit status is the command's. It is 125 if a rule fired in no process or\n"
    "gpufault itself failed, 126 if the command cannot be run, and 127 if it is not found.\n",
    .add_flags = add_flags,
    .runs_a_program = true,
    .run = run,
};
