/* What counts as news, and as a result, in a program's output. */
#include "engine/transcript.h"
#include "unit.h"

/* '^' stands where the work began, and '|' where the fault came. */
static struct text text_of(const char *marked, GStringChunk *store)
{
    g_autoptr(GString) plain = g_string_new(nullptr);
    struct output_marks marks = {};

    for (const char *at = marked; *at; at++) {
        if (*at == '^' || *at == '|')
            *(*at == '^' ? &marks.work : &marks.fault) = plain->len;
        else
            g_string_append_c(plain, *at);
    }
    return (struct text){g_string_chunk_insert(store, plain->str), plain->len, marks};
}

static const struct {
    const char *first, *second, *trial;
    const char *expected;
} cases[] = {
    {"sum 42\n", "sum 42\n", "sum   42\r\n", "results"},
    {"sum 42\n", "sum 42\n", "sum 43\n", "results changed"},
    {"sum=4.2e1\n", "sum=4.2e1\n", "sum=42.001\n", "results"},
    {"sum=42.0\n", "sum=42.0\n", "sum=-nan\n", "results changed"},
    {"n 1000000\n", "n 1000000\n", "n 1000001\n", "results changed"},
    {"hash 9f3ab2c1\n", "hash 9f3ab2c1\n", "hash 9f3ab2c2\n", "results changed"},
    {"\033[0;32mok\033[m\n", "\033[0;32mok\033[m\n", "ok\n", ""},
    {"took 3 ms\n", "took 4 ms\n", "took 900 ms\n", ""},
    {"run 0a1b-77fe\n", "run 9c3d-abcd\n", "run 1234-e5f6\n", ""},
    {"in tmp.Xq\n", "in tmp.Zw\n", "in tmp.Pk\n", ""},
    {"1 2 3\n", "1 2 3\n", "out of memory\n", "news results missing"},
    {"size 8\n^done\n", "size 8\n^done\n", "size 8\n|done\n", ""},
    {"start\n", "start\n", "a greeting of the day\n|start\n", ""},
    {"solving... done\n", "solving... done\n", "solving... |", "missing"},
    {"solving... done\n", "solving... done\n", "solving... |no\n", "news missing"},
    {"a 1\na 2\n", "a 2\na 1\n", "a 2\na 1\n", "results"},
    {"a 1\na 2\n", "a 1\na 2\n", "a 1\na 2 failed\n", "news results missing"},
    {"at 5 x 1\nat 5 x 2\n", "at 5 x 1\nat 5 x 2\n", "at 6 x 1\n|at 6 x 2\n", "results"},
    {"GPU sum 42\n", "GPU sum 42\n", "CPU sum 42\n", "news results"},
    {"Test PASSED\n", "Test PASSED\n", "Test FAILED\n", "news missing"},
};

START_TEST(compares_a_trial_with_the_clean_runs)
{
    GStringChunk *store = g_string_chunk_new(256);
    struct text runs[] = {text_of(cases[_i].first, store), text_of(cases[_i].second, store)};
    struct text trial = text_of(cases[_i].trial, store);
    struct transcript *usual = transcript_new(runs, 2, nullptr);
    struct output_change change = {};

    transcript_compare(usual, &trial, nullptr, &change);

    g_autofree char *words = g_strconcat(
        transcript_has_news(usual, &trial) ? "news " : "", change.has_results ? "results " : "",
        change.changes_results ? "changed " : "", change.misses_lines ? "missing" : "", nullptr);

    ck_assert_str_eq(g_strchomp(words), cases[_i].expected);
    transcript_free(usual);
    g_string_chunk_free(store);
}

START_TEST(any_bytes_agree_with_themselves)
{
    static const char alphabet[] = "ab01.e-x#* \n\r\033[m\xff=nanif";
    g_autoptr(GRand) random = g_rand_new_with_seed(14);

    for (int round = 0; round < 5000; round++) {
        char bytes[64] = "";
        struct text runs[2];
        struct output_change change = {};

        for (int index = g_rand_int_range(random, 0, sizeof bytes - 1); index-- > 0;)
            bytes[index] = alphabet[g_rand_int_range(random, 0, sizeof alphabet - 1)];
        runs[0] = runs[1] = (struct text){bytes, strlen(bytes), {}};

        struct transcript *usual = transcript_new(runs, 2, nullptr);

        transcript_compare(usual, runs, nullptr, &change);
        ck_assert(!transcript_has_news(usual, runs) && !change.misses_lines &&
                  !change.changes_results);
        transcript_free(usual);
    }
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, compares_a_trial_with_the_clean_runs, 0, G_N_ELEMENTS(cases));
    tcase_add_test(tests, any_bytes_agree_with_themselves);
}
