#include "unit.h"

#include "spec.h"

#include <stdlib.h>

#define COUNT(array) (int)(sizeof(array) / sizeof *(array))

static struct spec spec;
static struct error err;

static const struct rule *parse_one(const char *text)
{
    spec_free(&spec);
    ck_assert_msg(spec_parse(&spec, text, &err), "%s", err.message);
    ck_assert_uint_eq(spec.rule_count, 1);
    return spec.rules;
}

static const char *const spellings[] = {
    "cudaMalloc:3:2",
    "CUDAMALLOC:3:0X2",
    " cudaMalloc : 3 : cudaerrormemoryallocation ; ",
    "\xef\xbb\xbf# one, or two\r\n\r\n\tcudaMalloc:03:oom # the third\r\n",
    ",cudaMalloc:3,",
    "cudaMalloc:3-3::",
};

START_TEST(spelling_does_not_matter)
{
    const struct rule *rule = parse_one(spellings[_i]);

    ck_assert_uint_eq(function_set_next(&rule->functions, 0), FN_cudaMalloc);
    ck_assert_uint_eq(function_set_next(&rule->functions, FN_cudaMalloc + 1), FUNCTION_COUNT);
    ck_assert_uint_eq(rule->trigger.first, 3);
    ck_assert_uint_eq(rule->trigger.last, 3);
    ck_assert_int_eq(rule_error_code(rule, &catalog_functions[FN_cudaMalloc]), 2);
}
END_TEST

static const struct {
    const char *text, *reason, *bad_part;
} refused[] = {
    {"cudaMaloc", "did you mean cudaMalloc?", "cudaMaloc"},
    {"@aloc:1", "did you mean @alloc?", "@aloc"},
    {"nothing*", "no function matches", "nothing*"},
    {":3", "a function is missing", ":"},
    {"cudaGetErrorString", "cannot fail", "cudaGetErrorString"},
    {"__cudaGetKernel", "cannot fail", "__cudaGetKernel"},
    {"cudaMalloc:0", "counted from 1", "0"},
    {"cudaMalloc:-1", "does not say which calls", "-1"},
    {"cudaMalloc:1 2", "does not say which calls", "1 2"},
    {"cudaMalloc:5-3", "ends before it starts", "5-3"},
    {"cudaMalloc:3+0", "at least 1", "3+0"},
    {"cudaMalloc:3/3", "listed twice", "3/3"},
    {"cudaMalloc:3/", "does not say which calls", "3/"},
    {"cudaMalloc:101%", "at most 100%", "101%"},
    {"cudaMalloc:99999999999999999999", "does not say", "99999999999999999999"},
    {"cudaMalloc:1:0", "means success", "0"},
    {"cudaMalloc:1:cudaSuccess", "means success", "cudaSuccess"},
    {"cudaMalloc:1:-2", "is not an error", "-2"},
    {"cudaMalloc:1:4294967298", "is not an error", "4294967298"},
    {"cudaMalloc:1:CUDA_ERROR_OUT_OF_MEMORY", "of the CUDA driver", "CUDA_ERROR_OUT_OF_MEMORY"},
    {"cudaMalloc:1:cudaErrorUnknwn", "did you mean cudaErrorUnknown?", "cudaErrorUnknwn"},
    {"cudaMalloc:1:2:poisson", "did you mean poison?", "poisson"},
    {"cudaMalloc:1:2: rank ", "rank=1", "rank"},
    {"cudaMalloc:1:2:rank=1:rank=2", "given twice", "rank=2"},
    {"cudaMalloc:1:2:nested=1", "write this option as nested", "nested=1"},
    {"cudaMalloc:size>big", "is not a size", "size>big"},
    {"cudaMalloc:size>8:size<8", "no size", "size<8"},
    {"cudaMalloc:delay=5", "is not a duration", "delay=5"},
    {"cudaMalloc:site=xyz", "is not a site", "site=xyz"},
    {"cudaMalloc:max=0", "never fire", "max=0"},
    {"cudaMalloc:kernel=k", "does not apply", "kernel=k"},
    {"cudaMalloc:async", "does not apply", "async"},
    {"cudaFree:size>1", "does not apply", "size>1"},
    {"@launch:hang:async", "contradicts", "async"},
    {"@launch:1:2:trap", "always gives 719", "trap"},
};

START_TEST(bad_rule_is_refused_and_pointed_at)
{
    ck_assert(!spec_parse(&spec, refused[_i].text, &err));
    ck_assert_msg(strstr(err.message, refused[_i].reason), "%s", err.message);

    const char *rule_line = strchr(err.message, '\n'), *caret_line = strrchr(err.message, '\n');
    const char *carets = strchr(caret_line, '^');

    ck_assert_uint_eq(strlen(carets), strlen(refused[_i].bad_part));
    ck_assert_mem_eq(rule_line + (carets - caret_line), refused[_i].bad_part, strlen(carets));
}
END_TEST

static const struct {
    const char *text;
    enum function_id function;
    int code;
    bool is_sticky;
} errors[] = {
    {"*:oom", FN_cublasCreate, 3, false},       {"*:oom", FN_curandGenerate, 102, false},
    {"*:oom", FN_cudnnCreate, 4004, false},     {"*:fatal", FN_cudaMalloc, 700, true},
    {"*:fatal", FN_cublasSgemm, 13, true},      {"*:1:13", FN_cublasSgemm, 13, false},
    {"*:1:719", FN_cuMemAlloc, 719, true},      {"*:1:719:transient", FN_cuMemAlloc, 719, false},
    {"*", FN_cudaDeviceSynchronize, 700, true}, {"*:delay=1s", FN_cudaMalloc, 0, false},
};

START_TEST(error_is_that_of_the_function_s_library)
{
    const struct rule *rule = parse_one(errors[_i].text);
    const struct function *function = &catalog_functions[errors[_i].function];

    ck_assert_int_eq(rule_error_code(rule, function), errors[_i].code);
    ck_assert(rule_is_sticky(rule, function) == errors[_i].is_sticky);
}
END_TEST

START_TEST(glob_leaves_out_what_reports_errors)
{
    const struct rule *rule = parse_one("cudaGet*");

    ck_assert(function_set_has(&rule->functions, FN_cudaGetDevice));
    ck_assert(!function_set_has(&rule->functions, FN_cudaGetLastError));
    ck_assert(function_set_has(&parse_one("cudaGetLastError")->functions, FN_cudaGetLastError));
}
END_TEST

START_TEST(status_name_narrows_a_class_to_its_library)
{
    const struct rule *rule = parse_one("@alloc:1:CUDA_ERROR_OUT_OF_MEMORY");

    ck_assert(function_set_has(&rule->functions, FN_cuMemAlloc));
    ck_assert(!function_set_has(&rule->functions, FN_cudaMalloc));
}
END_TEST

START_TEST(options_take_units_and_scoped_names)
{
    const struct rule *rule = parse_one("@alloc:size >= 1.5 GiB:size<2GB:in=a::b:delay=0.25s");

    ck_assert_uint_eq(rule->min_bytes, 3ULL << 29);
    ck_assert_uint_eq(rule->max_bytes, 1999999999);
    ck_assert_str_eq(rule->in, "a::b");
    ck_assert_uint_eq(rule->delay_ns, 250000000);
}
END_TEST

START_TEST(spec_past_a_limit_is_refused)
{
    static char text[SPEC_MAX_BYTES + 2];
    char *end = text;

    for (int index = 0; index <= SPEC_MAX_RULES; index++)
        end = stpcpy(end, "cuInit,");
    ck_assert(!spec_parse(&spec, text, &err));
    ck_assert_ptr_nonnull(strstr(err.message, "at most 1024 rules"));
    memset(text, ' ', SPEC_MAX_BYTES + 1);
    ck_assert(!spec_parse(&spec, text, &err));
    ck_assert_ptr_nonnull(strstr(err.message, "at most 8 MiB"));
}
END_TEST

static const char *const whens[] = {"1", "3-5", "4+", "2+7", "9/2/40", "*", "30%", "0.01%"};

START_TEST(quiet_stretch_never_hides_a_selected_call)
{
    struct trigger trigger;

    ck_assert(trigger_parse(&trigger, whens[_i], &err));
    for (uint64_t number = 0; number < 200; number++) {
        uint64_t until = trigger_quiet_until(&trigger, 42, number);

        ck_assert_uint_gt(until, number);
        for (uint64_t later = number + 1; later < until && later < 2000; later++)
            if (trigger_selects(&trigger, 42, later))
                ck_abort_msg("call %d is hidden", (int)later);
    }
    trigger_free(&trigger);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, spelling_does_not_matter, 0, COUNT(spellings));
    tcase_add_loop_test(tests, bad_rule_is_refused_and_pointed_at, 0, COUNT(refused));
    tcase_add_loop_test(tests, error_is_that_of_the_function_s_library, 0, COUNT(errors));
    tcase_add_test(tests, glob_leaves_out_what_reports_errors);
    tcase_add_test(tests, status_name_narrows_a_class_to_its_library);
    tcase_add_test(tests, options_take_units_and_scoped_names);
    tcase_add_test(tests, spec_past_a_limit_is_refused);
    tcase_add_loop_test(tests, quiet_stretch_never_hides_a_selected_call, 0, COUNT(whens));
}
