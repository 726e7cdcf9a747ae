#include "ctest/criteria.h"

json_t *test_property(json_t *test, const char *name)
{
    size_t index;
    json_t *entry;

    json_array_foreach (json_object_get(test, "properties"), index, entry)
        if (g_strcmp0(json_string_value(json_object_get(entry, "name")), name) == 0)
            return json_object_get(entry, "value");
    return nullptr;
}

/* In CMake's dialect a backslash only quotes, and is plain in a set; braces are plain too. */
static GRegex *compile(const char *pattern)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    const char *set = nullptr; /* where the members of an open set start */

    for (const char *at = pattern; *at; at++) {
        bool is_quoted = !set && *at == '\\' && at[1];

        at += is_quoted;
        if (is_quoted || (set ? strchr("\\[", *at) != nullptr : *at == '{'))
            g_string_append_printf(text, "\\x%02x", (unsigned char)*at);
        else
            g_string_append_c(text, *at);
        if (!is_quoted && !set && *at == '[')
            set = at + 1 + (at[1] == '^');
        else if (set && at > set && *at == ']')
            set = nullptr;
    }
    return g_regex_new(text->str, G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_DOLLAR_ENDONLY, 0,
                       nullptr);
}

static GPtrArray *patterns_of(json_t *test, const char *name)
{
    GPtrArray *patterns = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
    size_t index;
    json_t *entry;

    json_array_foreach (test_property(test, name), index, entry) {
        const char *text = json_string_value(entry);
        /* The launcher's own lines are not the test's. */
        GRegex *pattern = text && !g_str_has_prefix(text, "gpufault: ") ? compile(text) : nullptr;

        if (pattern)
            g_ptr_array_add(patterns, pattern);
    }
    return patterns;
}

struct criteria *criteria_new(json_t *test)
{
    json_t *skip_status = test_property(test, "SKIP_RETURN_CODE");
    struct criteria criteria = {
        .pass = patterns_of(test, "PASS_REGULAR_EXPRESSION"),
        .fail = patterns_of(test, "FAIL_REGULAR_EXPRESSION"),
        .skip = patterns_of(test, "SKIP_REGULAR_EXPRESSION"),
        .skip_status = skip_status ? (int)json_integer_value(skip_status) : -1,
        .will_fail = json_is_true(test_property(test, "WILL_FAIL")),
        .timeout_s = json_number_value(test_property(test, "TIMEOUT")),
    };

    return g_memdup2(&criteria, sizeof criteria);
}

void criteria_free(struct criteria *criteria)
{
    g_ptr_array_unref(criteria->pass);
    g_ptr_array_unref(criteria->fail);
    g_ptr_array_unref(criteria->skip);
    g_free(criteria);
}

static bool any_matches(const GPtrArray *patterns, const char *output)
{
    for (unsigned index = 0; index < patterns->len; index++)
        if (g_regex_match(patterns->pdata[index], output, 0, nullptr))
            return true;
    return false;
}

enum test_verdict criteria_apply(const struct criteria *criteria, int exit_status, int signal,
                                 const char *output)
{
    if (signal)
        return TEST_FAILED;
    if (exit_status == criteria->skip_status || any_matches(criteria->skip, output))
        return TEST_SKIPPED;

    bool succeeded =
        criteria->pass->len > 0 ? any_matches(criteria->pass, output) : exit_status == 0;

    return (succeeded && !any_matches(criteria->fail, output)) != criteria->will_fail ? TEST_PASSED
                                                                                      : TEST_FAILED;
}
