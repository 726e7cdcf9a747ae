#include "judge/formats.h"

#include "engine/line.h"

#include <string.h>

/* A framework's summary, and a sanitizer's, are near the end. */
constexpr size_t SEARCHED_BYTES = 64 * 1024;

enum format {
    FORMAT_PASSED,
    FORMAT_SKIPPED,
    FORMAT_FAILED,
    FORMAT_LEAK,
    FORMAT_ERROR,
    FORMAT_COUNT
};

#define PYTEST(count) "^=* ?(?:\\d+ \\w+, )*\\K" count "\\b(?=.* in [\\d.]+s)"

static const char *const patterns[FORMAT_COUNT] = {
    [FORMAT_PASSED] =
        "^\\[  PASSED  \\] [1-9]|^All tests passed \\(|^\\[doctest\\] Status: SUCCESS|"
        "^100%: Checks: [1-9]|^Ran [1-9]\\d* tests? in [\\d.]+s\\s+OK|" PYTEST("\\d+ passed"),
    [FORMAT_SKIPPED] =
        "^\\[  SKIPPED \\] \\d+ test|^test cases: .*\\| +\\d+ skipped|^OK \\(skipped=\\d+|" PYTEST(
            "\\d+ skipped"),
    [FORMAT_FAILED] =
        "^\\[  FAILED  \\] \\d+ tests?, listed|^test cases: .*\\| +[1-9]\\d* failed(?! as)|"
        "^\\[doctest\\] Status: FAILURE|^\\d\\d?%: Checks: [1-9]|^FAILED "
        "\\((?:failures|errors)=|" PYTEST("\\d+ (?:failed|errors?)"),
    [FORMAT_LEAK] = ("^==\\d+==ERROR: \\KLeakSanitizer: detected|"
                     "^SUMMARY: \\w+Sanitizer: \\K\\d+ byte\\(s\\) leaked"),
    [FORMAT_ERROR] = "(?:ERROR|WARNING): \\K(?!Leak)\\w+Sanitizer|:\\d+:\\d+: runtime error: ",
};

static char *ending_of(const struct outcome *run)
{
    size_t out_size = strlen(run->out), err_size = strlen(run->err);
    g_autofree char *both =
        g_strconcat(run->out + out_size - MIN(out_size, SEARCHED_BYTES), "\n",
                    run->err + err_size - MIN(err_size, SEARCHED_BYTES), nullptr);

    return text_without_escapes(both, strlen(both));
}

/* What matched, or NULL. */
static char *find(enum format format, const char *text)
{
    static GRegex *compiled[FORMAT_COUNT];
    g_autoptr(GMatchInfo) match = nullptr;

    if (!compiled[format])
        compiled[format] = g_regex_new(
            patterns[format], G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_OPTIMIZE, 0, nullptr);
    return g_regex_match(compiled[format], text, 0, &match) ? g_match_info_fetch(match, 0)
                                                            : nullptr;
}

/* Whether `text` has it, and the clean run has it otherwise or not at all. */
static bool is_new(enum format format, const char *text, const struct baseline *baseline)
{
    g_autofree char *now = find(format, text);
    g_autofree char *clean = now ? ending_of(baseline->clean) : nullptr;
    g_autofree char *usual = now ? find(format, clean) : nullptr;

    return now && g_strcmp0(now, usual) != 0;
}

enum own_verdict formats_own_verdict(const struct baseline *baseline, const struct outcome *outcome)
{
    g_autofree char *text = ending_of(outcome);
    g_autofree char *passed = find(FORMAT_PASSED, text), *failed = find(FORMAT_FAILED, text);

    if (outcome->test_verdict == TEST_SKIPPED ||
        (!failed && is_new(FORMAT_SKIPPED, text, baseline)))
        return OWN_SKIPPED;
    if (failed)
        return OWN_FAILED;
    return passed || (baseline->passes_by_expression && outcome->test_verdict == TEST_PASSED)
               ? OWN_PASSED
               : OWN_NONE;
}

enum sanitizer_report formats_sanitizer_report(const struct baseline *baseline,
                                               const struct outcome *outcome)
{
    g_autofree char *text = ending_of(outcome);

    if (is_new(FORMAT_ERROR, text, baseline))
        return SANITIZER_ERROR;
    return is_new(FORMAT_LEAK, text, baseline) ? SANITIZER_LEAK : SANITIZER_NONE;
}
