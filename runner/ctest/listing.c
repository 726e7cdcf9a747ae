#include "ctest/listing.h"

#include "ctest/criteria.h"
#include "process/scratch.h"

#include <stdio.h>
#include <unistd.h>

/* Appends `format`, with each %s as a CMake argument that stays text. */
static void code_append(GString *code, const char *format, const char *text)
{
    g_autoptr(GString) quoted = g_string_new(text);

    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "\"", "\\\"", 0);
    g_string_replace(quoted, "$", "\\$", 0);
    g_string_append_printf(code, format, quoted->str);
}

static bool code_save(const struct listing *listing, const GString *code, struct error *err)
{
    g_autofree char *path = g_build_filename(listing->folder, "CTestTestfile.cmake", nullptr);
    g_autoptr(GError) problem = nullptr;

    return g_file_set_contents_full(path, code->str, -1, G_FILE_SET_CONTENTS_NONE, 0600,
                                    &problem) ||
           error_set(err, "%s", problem->message);
}

static json_t *list_tests(struct listing *listing, const struct listing_options *options,
                          const char *config, struct error *err)
{
    const char *pattern = options->pattern ? options->pattern : ".";
    const char *command[] = {"ctest", "-j1",  "--output-on-failure", "-R",   pattern,
                             "-C",    config, "--show-only=json-v1", nullptr};
    g_autoptr(GError) problem = nullptr;
    g_autofree char *text = nullptr;
    g_autofree char *complaint = nullptr;

    if (!g_spawn_sync(listing->folder, (char **)command, options->environment, G_SPAWN_SEARCH_PATH,
                      nullptr, nullptr, &text, &complaint, nullptr, &problem)) {
        error_set(err, "cannot run ctest: %s", problem->message);
        return nullptr;
    }
    command[G_N_ELEMENTS(command) - 2] = nullptr;
    g_strfreev(listing->command);
    g_free(listing->config);
    listing->command = g_strdupv((char **)command);
    listing->config = g_strdup(config);

    json_auto_t *suite = json_loads(text, 0, nullptr);

    if (!suite)
        error_set(err, "ctest cannot list the tests in %s: %s", options->build, complaint);
    return json_incref(json_object_get(suite, "tests"));
}

/* The test's own program, which follows the launcher's flags. NULL if it has no launcher. */
static const char *program_of(json_t *test)
{
    json_t *command = json_object_get(test, "command");
    const char *third = json_string_value(json_array_get(command, 2));

    for (size_t at = 3;
         third && g_str_has_prefix(third, "--as-test=") && at < json_array_size(command); at++)
        if (g_strcmp0(json_string_value(json_array_get(command, at)), "--") == 0)
            return json_string_value(json_array_get(command, at + 1));
    return nullptr;
}

static bool is_built(json_t *test)
{
    const char *program = program_of(test);

    return json_object_get(test, "command") &&
           (!program || !g_path_is_absolute(program) || access(program, F_OK) == 0);
}

static size_t count_built(json_t *tests)
{
    size_t index, count = 0;
    json_t *test;

    json_array_foreach (tests, index, test)
        count += is_built(test);
    return count;
}

/* Those of a multi-configuration build, or else the one "". */
static char **configurations_of(const struct listing_options *options)
{
    g_autofree char *path = g_build_filename(options->build, "CMakeCache.txt", nullptr);
    g_autoptr(GRegex) types = g_regex_new("^CMAKE_CONFIGURATION_TYPES:\\w+=(.+)",
                                          G_REGEX_MULTILINE | G_REGEX_RAW, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    g_autofree char *cache = nullptr;

    if (options->config || !g_file_get_contents(path, &cache, nullptr, nullptr) ||
        !g_regex_match(types, cache, 0, &match))
        return g_strdupv((char *[]){options->config ? (char *)options->config : "", nullptr});

    g_autofree char *list = g_match_info_fetch(match, 1);

    return g_strsplit(list, ";", -1);
}

static json_t *list_built_tests(struct listing *listing, const struct listing_options *options,
                                struct error *err)
{
    g_auto(GStrv) configs = configurations_of(options);

    for (char **config = configs;; config++) {
        json_auto_t *tests = list_tests(listing, options, *config, err);

        if (!tests || !config[1] ||
            (json_array_size(tests) > 0 && count_built(tests) == json_array_size(tests)))
            return json_incref(tests);
    }
}

/* A test waits for the whole of its sweep, so CTest must not time it. One that injects faults
 * itself has no clean run, and is left out. */
static bool add_test(struct listing *listing, GString *code, json_t *test, struct error *err)
{
    const char *name = json_string_value(json_object_get(test, "name"));

    if (json_is_true(test_property(test, "DISABLED")))
        return true;
    if (!is_built(test))
        return error_set(
            err, "the test '%s' has no program; build it, or leave it out with --tests", name);
    if (program_of(test)) {
        json_object_set(listing->tests, name, test);
        code_append(code, "set_tests_properties(\"%s\" PROPERTIES TIMEOUT 0)\n", name);
    } else if (!test_property(test, "FIXTURES_SETUP") && !test_property(test, "FIXTURES_CLEANUP")) {
        code_append(code, "set_tests_properties(\"%s\" PROPERTIES DISABLED ON)\n", name);
    }
    return true;
}

bool listing_make(struct listing *listing, const struct listing_options *options, struct error *err)
{
    g_autofree char *build = g_canonicalize_filename(options->build, nullptr);
    g_autofree char *self = g_file_read_link("/proc/self/exe", nullptr);
    g_autoptr(GString) code = g_string_new(nullptr);
    const char *scratch = scratch_folder(err);
    size_t index;
    json_t *test;

    *listing = (struct listing){.folder = g_strdup(scratch), .tests = json_object()};
    g_string_printf(code, "set(GPUFAULT_SWEEP --for-sweep=%d)\n", getpid());
    code_append(code, "set(GPUFAULT_COMMAND \"%s\")\n", self);
    code_append(code, "include(\"%s\")\n", options->hook);
    code_append(code, "subdirs(\"%s\")\n", build);
    if (!scratch || !code_save(listing, code, err))
        return false;

    json_auto_t *tests = list_built_tests(listing, options, err);

    json_array_foreach (tests, index, test)
        if (!add_test(listing, code, test, err))
            return false;
    if (tests && json_object_size(listing->tests) == 0)
        return error_set(err, "ctest lists no test to sweep in %s; give --ctest a build folder%s",
                         options->build, options->pattern ? ", and check --tests" : "");
    return tests && code_save(listing, code, err);
}

void listing_clear(struct listing *listing)
{
    g_free(listing->folder);
    g_free(listing->config);
    g_strfreev(listing->command);
    json_decref(listing->tests);
}
