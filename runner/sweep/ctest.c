/* Asks CTest for the commands of a suite. */
#include "sweep/subject.h"

#include <jansson.h>

static json_t *property(json_t *test, const char *name)
{
    size_t index;
    json_t *entry;

    json_array_foreach (json_object_get(test, "properties"), index, entry)
        if (g_strcmp0(json_string_value(json_object_get(entry, "name")), name) == 0)
            return json_object_get(entry, "value");
    return nullptr;
}

static char **texts_of(json_t *array)
{
    g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
    size_t index;
    json_t *entry;

    json_array_foreach (array, index, entry)
        if (json_is_string(entry))
            g_strv_builder_add(texts, json_string_value(entry));
    return g_strv_builder_end(texts);
}

/* The value after one step of ENVIRONMENT_MODIFICATION, or NULL if that unsets it. */
static char *modified(const char *old, const char *original, const char *operation,
                      const char *operand)
{
    const char *separator = !old || !*old                           ? ""
                            : g_str_has_prefix(operation, "path_")  ? ":"
                            : g_str_has_prefix(operation, "cmake_") ? ";"
                                                                    : "";

    if (g_str_has_suffix(operation, "_append"))
        return g_strconcat(old ? old : "", separator, operand, nullptr);
    if (g_str_has_suffix(operation, "_prepend"))
        return g_strconcat(operand, separator, old, nullptr);
    if (g_str_equal(operation, "reset"))
        return g_strdup(original);
    return g_str_equal(operation, "set") ? g_strdup(operand) : nullptr;
}

static char **test_environment(json_t *test, char **own)
{
    g_auto(GStrv) settings = texts_of(property(test, "ENVIRONMENT"));
    g_auto(GStrv) steps = texts_of(property(test, "ENVIRONMENT_MODIFICATION"));
    g_auto(GStrv) original = g_strdupv(own);

    for (char **setting = settings; *setting; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);

        if (g_strv_length(parts) == 2)
            original = g_environ_setenv(original, parts[0], parts[1], TRUE);
    }

    char **environment = g_strdupv(original);

    for (char **step = steps; *step; step++) {
        g_auto(GStrv) parts = g_strsplit(*step, "=", 2);
        char *operand = g_strv_length(parts) == 2 ? strchr(parts[1], ':') : nullptr;

        if (!operand)
            continue;
        *operand++ = '\0';

        g_autofree char *value = modified(g_environ_getenv(environment, parts[0]),
                                          g_environ_getenv(original, parts[0]), parts[1], operand);

        environment = value ? g_environ_setenv(environment, parts[0], value, TRUE)
                            : g_environ_unsetenv(environment, parts[0]);
    }
    return environment;
}

static char **additions_to(char **own, char **environment)
{
    g_autoptr(GStrvBuilder) additions = g_strv_builder_new();

    for (char **setting = environment; *setting; setting++)
        if (!g_strv_contains((const char *const *)own, *setting))
            g_strv_builder_add(additions, *setting);
    return g_strv_builder_end(additions);
}

/* Such a test has no clean run. */
static bool injects_faults(char **command, char **additions)
{
    return g_str_equal(basename(command[0]), "gpufault") ||
           g_environ_getenv(additions, "FAULT_SPEC") ||
           g_environ_getenv(additions, "FAULT_SPEC_FILE");
}

static bool add_test(GPtrArray *subjects, json_t *test, struct error *err)
{
    const char *name = json_string_value(json_object_get(test, "name"));
    g_auto(GStrv) command = texts_of(json_object_get(test, "command"));
    g_auto(GStrv) own = g_get_environ();
    g_auto(GStrv) environment = test_environment(test, own);
    g_auto(GStrv) additions = additions_to(own, environment);

    if (json_is_true(property(test, "DISABLED")))
        return true;
    if (!command[0])
        return error_set(err,
                         "the test '%s' has no program; build it, or leave it out with --tests",
                         name ? name : "");
    if (injects_faults(command, additions))
        return true;

    struct subject *subject = subject_new(command, environment, err);

    if (!subject)
        return false;
    subject->test = g_strdup(name);
    subject->directory = g_strdup(json_string_value(property(test, "WORKING_DIRECTORY")));
    subject->additions = g_steal_pointer(&additions);
    subject->runs_alone =
        json_is_true(property(test, "RUN_SERIAL")) || property(test, "RESOURCE_LOCK");
    g_ptr_array_add(subjects, subject);
    return true;
}

GPtrArray *ctest_subjects(const char *folder, const char *pattern, struct error *err)
{
    const char *command[] = {"ctest", "--show-only=json-v1", "-R", pattern ? pattern : ".",
                             nullptr};
    g_autoptr(GPtrArray) subjects = g_ptr_array_new_with_free_func((GDestroyNotify)subject_free);
    g_autoptr(GError) problem = nullptr;
    g_autofree char *text = nullptr;

    if (!g_spawn_sync(folder, (char **)command, nullptr, G_SPAWN_SEARCH_PATH, nullptr, nullptr,
                      &text, nullptr, nullptr, &problem)) {
        error_set(err, "cannot ask ctest about %s: %s", folder, problem->message);
        return nullptr;
    }

    json_t *suite = json_loads(text, 0, nullptr);
    bool is_good = true;
    size_t index;
    json_t *test;

    json_array_foreach (json_object_get(suite, "tests"), index, test)
        is_good = is_good && add_test(subjects, test, err);
    json_decref(suite);
    if (is_good && subjects->len == 0)
        is_good =
            error_set(err, "ctest lists no test to sweep in %s; give --ctest a build folder%s",
                      folder, pattern ? ", and check --tests" : "");
    return is_good ? g_steal_pointer(&subjects) : nullptr;
}
