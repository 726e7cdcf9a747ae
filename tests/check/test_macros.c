/* How the macros expand, with no injector and no device. Built as C and as C++. */
#include "recorder.h"
#include "suite.h"

/* After the check header on purpose: the order must not matter. */
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <errno.h>
#include <nccl.h>
#include <signal.h>

static int calls;

static cudaError_t give(cudaError_t status)
{
    calls++;
    return status;
}

static cudaError_t either(bool first, cudaError_t status, cudaError_t other)
{
    return first ? give(status) : give(other);
}

#define fail_v2() give(cudaErrorInvalidValue)
#define fail_now fail_v2

START_TEST(call_is_evaluated_once_by_every_form)
{
    struct gf_failure first = NO_FAILURE;

    calls = 0;
    GF_CHECK(give(cudaSuccess));
    GF_CHECK_ABORT(give(cudaSuccess));
    GF_CHECK_EXIT(give(cudaSuccess));
    GF_CHECK_RETURN(, give(cudaSuccess));
    GF_CHECK_LOG(fail_now());
    GF_CHECK_DEBUG(fail_now());
    GF_CHECK_INTO(&first, fail_now());
    GF_CHECK(GF_EXPECT(cudaErrorInvalidValue, fail_now()));
    gf_check_at(give(cudaSuccess), nullptr, nullptr, 0, nullptr);
    GF_CHECK_GOTO(done, fail_now());
    ck_abort();
done:
    ck_assert_int_eq(calls, 10);
}
END_TEST

START_TEST(record_quotes_the_call_as_typed_and_says_where)
{
    int line = __LINE__ + 1;
    GF_CHECK_LOG(fail_now());

    ck_assert_str_eq(reported.call, "fail_now()");
    ck_assert_str_eq(reported.file, __FILE__);
    ck_assert_int_eq(reported.line, line);
    ck_assert_str_eq(reported.function, __func__);
    ck_assert_str_eq(reported.library, "runtime");
    ck_assert_str_eq(reported.name, "cudaErrorInvalidValue");
    ck_assert_str_eq(reported.text, cudaGetErrorString(cudaErrorInvalidValue));
}
END_TEST

#ifdef __cplusplus
template<int first, int second> static cudaError_t sum()
{
    return static_cast<cudaError_t>(first + second);
}
#endif

START_TEST(call_may_hold_commas_outside_parentheses)
{
#ifdef __cplusplus
    GF_CHECK_LOG(sum<1, 1>());
    ck_assert_str_eq(reported.call, "sum<1, 1>()");
#else
    GF_CHECK_LOG((cudaError_t[]){1, 2}[1]);
    ck_assert_str_eq(reported.call, "(cudaError_t[]){1, 2}[1]");
#endif
    ck_assert_int_eq(reported.code, 2);
}
END_TEST

START_TEST(checks_nest_on_one_line)
{
    GF_CHECK_LOG(either(GF_CHECK_LOG(fail_now()), cudaSuccess, cudaErrorUnknown));

    ck_assert_int_eq(reports, 2);
    ck_assert_int_eq(reported.code, cudaErrorUnknown);
}
END_TEST

static int branch_taken(bool first)
{
    if (first)
        GF_CHECK_RETURN(-1, give(cudaSuccess));
    else
        return 2;
    return 1;
}

START_TEST(else_binds_to_the_callers_if)
{
    ck_assert_int_eq(branch_taken(true), 1);
    ck_assert_int_eq(branch_taken(false), 2);
}
END_TEST

START_TEST(not_finished_is_no_failure_and_differs_from_completion)
{
    ncclResult_t nccl = ncclInProgress;
    CUresult driver = CUDA_ERROR_NOT_READY;

    ck_assert(GF_CHECK(give(cudaErrorNotReady)) == cudaErrorNotReady);
    ck_assert(GF_CHECK(give(cudaSuccess)) == cudaSuccess);
    ck_assert(GF_CHECK_EXIT(nccl) == ncclInProgress);
    ck_assert(GF_CHECK_LOG(driver));
    ck_assert_int_eq(reports, 0);
}
END_TEST

START_TEST(another_librarys_pending_code_is_a_failure)
{
    ck_assert(!GF_CHECK_LOG(give((cudaError_t)ncclInProgress)));
    ck_assert_int_eq(reports, 1);
}
END_TEST

static bool passes_with_two_expected(cudaError_t status)
{
    return GF_CHECK_LOG(GF_EXPECT(cudaErrorNoDevice, GF_EXPECT(cudaErrorStubLibrary, status)));
}

START_TEST(only_the_named_statuses_are_expected)
{
    ck_assert(passes_with_two_expected(cudaErrorNoDevice));
    ck_assert(passes_with_two_expected(cudaErrorStubLibrary));
    ck_assert_int_eq(reports, 0);
    ck_assert(!passes_with_two_expected(cudaErrorUnknown));
    ck_assert_int_eq(reported.code, cudaErrorUnknown);
}
END_TEST

static int code_after_return(cudaError_t status)
{
    GF_CHECK_RETURN(gf_last_failure()->code, status);
    return 0;
}

START_TEST(returned_value_can_be_the_failed_status)
{
    ck_assert_int_eq(code_after_return(cudaErrorUnknown), cudaErrorUnknown);
    ck_assert_int_eq(code_after_return(cudaErrorNoDevice), cudaErrorNoDevice);
    ck_assert_int_eq(code_after_return(cudaSuccess), 0);
}
END_TEST

START_TEST(failure_of_the_jump_outlasts_failures_of_the_clean_up)
{
    GF_CHECK_GOTO(clean_up, give(cudaErrorIllegalAddress));
    ck_abort();
clean_up:
    GF_CHECK_LOG(fail_now());
    ck_assert_int_eq(reports, 2);
    ck_assert_int_eq(gf_last_failure()->code, cudaErrorIllegalAddress);
}
END_TEST

START_TEST(first_failure_wins_across_libraries)
{
    struct gf_failure first = NO_FAILURE;
    ncclResult_t nccl = ncclSystemError;

    ck_assert(GF_CHECK_INTO(&first, give(cudaErrorNotReady)));
    ck_assert_int_eq(first.code, 0);
    ck_assert(!GF_CHECK_INTO(&first, nccl));
    ck_assert(!GF_CHECK_INTO(&first, fail_now()));
    ck_assert_int_eq(reports, 2);
    ck_assert_str_eq(first.name, "ncclSystemError");
}
END_TEST

static void spoil_errno(const struct gf_failure *failure)
{
    errno = failure->code;
}

START_TEST(failed_check_keeps_errno)
{
    ncclResult_t nccl = ncclSystemError;

    gf_set_handler(spoil_errno);
    errno = EDOM;
    GF_CHECK_LOG(nccl);
    GF_CHECK_LOG(fail_now());

    int after = errno;

    ck_assert_int_eq(after, EDOM);
}
END_TEST

START_TEST(function_form_aborts_even_with_no_texts)
{
    gf_set_handler(nullptr);
    gf_check_at(fail_now(), nullptr, nullptr, 0, nullptr);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_recording, nullptr);
    tcase_add_test(tests, call_is_evaluated_once_by_every_form);
    tcase_add_test(tests, record_quotes_the_call_as_typed_and_says_where);
    tcase_add_test(tests, call_may_hold_commas_outside_parentheses);
    tcase_add_test(tests, checks_nest_on_one_line);
    tcase_add_test(tests, else_binds_to_the_callers_if);
    tcase_add_test(tests, not_finished_is_no_failure_and_differs_from_completion);
    tcase_add_test(tests, another_librarys_pending_code_is_a_failure);
    tcase_add_test(tests, only_the_named_statuses_are_expected);
    tcase_add_test(tests, returned_value_can_be_the_failed_status);
    tcase_add_test(tests, failure_of_the_jump_outlasts_failures_of_the_clean_up);
    tcase_add_test(tests, first_failure_wins_across_libraries);
    tcase_add_test(tests, failed_check_keeps_errno);
    tcase_add_test_raise_signal(tests, function_form_aborts_even_with_no_texts, SIGABRT);
}
