#include "process/output.h"
#include "recording.h"
#include "unit.h"

#include <string.h>

START_TEST(injector_lines_are_set_aside_however_the_bytes_arrive)
{
    static const char stream[] = "gpufault: one\nggpu working...gpufault: two\n done\ngpufau";
    size_t step = _i;
    struct output output = {};

    for (size_t at = 0; at < strlen(stream); at += step)
        output_feed(&output, stream + at, MIN(step, strlen(stream) - at));
    output_end(&output);

    g_autofree char *text = output_text(&output);

    ck_assert_str_eq(text, "ggpu working... done\ngpufau");
    ck_assert_uint_eq(output.bytes, strlen(text));

    ck_assert_str_eq(output.injector->str, "gpufault: one\ngpufault: two\n");
    output_clear(&output);
}

START_TEST(a_long_stream_keeps_both_ends)
{
    struct output output = {};

    output_feed(&output, "first\n", 6);
    for (int i = 0; i < 2000000; i++)
        output_feed(&output, "mid\0le\n", 7);
    output_feed(&output, "last\n", 5);
    output_end(&output);

    g_autofree char *text = output_text(&output);
    g_autofree char *excerpt = output_last_lines(&output);

    ck_assert(g_str_has_prefix(text, "first\nmid le\n") && g_str_has_suffix(text, "le\nlast\n"));
    ck_assert(strstr(text, "le\n" OUTPUT_GAP_START) && strstr(text, " bytes left out]\nmid"));
    ck_assert(output_marks(&output).is_cut && strlen(text) < 2 * OUTPUT_KEPT_BYTES + 64);
    ck_assert(g_str_has_prefix(excerpt, "[...]\nmid le\n") && g_str_has_suffix(excerpt, "\nlast"));
    ck_assert_uint_lt(strlen(excerpt), 200);
    output_clear(&output);
}

START_TEST(marks_say_where_the_work_and_the_fault_came)
{
    static const char stream[] = "banner\n" WORK_MARK "step " FAULT_MARK "failed\n" FAULT_MARK;
    struct output output = {};

    for (size_t at = 0; at < strlen(stream); at += _i)
        output_feed(&output, stream + at, MIN((size_t)_i, strlen(stream) - at));
    output_end(&output);
    ck_assert_uint_eq(output_marks(&output).work, strlen("banner\n"));
    ck_assert_uint_eq(output_marks(&output).fault, strlen("banner\nstep "));
    ck_assert_str_eq(output.injector->str, "");
    output_clear(&output);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, marks_say_where_the_work_and_the_fault_came, 1, 30);
    tcase_add_loop_test(tests, injector_lines_are_set_aside_however_the_bytes_arrive, 1, 60);
    tcase_add_test(tests, a_long_stream_keeps_both_ends);
}
