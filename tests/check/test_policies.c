/* Each policy of C against injected faults in five libraries. The fixture also fails any test that
 * leaves the error in the last-error slot. Built with and without NDEBUG. */
#include "faults.h"

#include <stdlib.h>

START_TEST(check_aborts)
{
    arm_fault(_i);
    CALL_UNDER(GF_CHECK, _i, );
}
END_TEST

START_TEST(abort_aborts)
{
    arm_fault(_i);
    CALL_UNDER(GF_CHECK_ABORT, _i, );
}
END_TEST

START_TEST(exit_exits_with_failure)
{
    arm_fault(_i);
    CALL_UNDER(GF_CHECK_EXIT, _i, );
}
END_TEST

START_TEST(function_form_aborts)
{
#define CHECK_AT(status) gf_check_at(status, expected->call, "a.c", 1, "f")
    arm_fault(_i);
    CALL_UNDER(CHECK_AT, _i, );
}
END_TEST

START_TEST(log_reports_and_is_false)
{
    bool passed = true;

    arm_fault(_i);
    CALL_UNDER(passed = GF_CHECK_LOG, _i, );
    ck_assert(!passed);
    ck_assert_int_eq(reports, 1);
}
END_TEST

START_TEST(into_keeps_the_failure)
{
    struct gf_failure first = {};

    arm_fault(_i);
    CALL_UNDER(GF_CHECK_INTO, _i, &first, );
    ck_assert_pstr_eq(first.name, expected->name);
}
END_TEST

START_TEST(debug_makes_the_call_and_reports_unless_ndebug)
{
    bool passed = true;

    arm_fault(_i);
    CALL_UNDER(passed = GF_CHECK_DEBUG, _i, );
    ck_assert(!passed);
#ifdef NDEBUG
    ck_assert_int_eq(reports, 0);
    if (_i == 0)
        ck_assert_int_eq(cudaGetLastError(), cudaErrorMemoryAllocation);
#else
    ck_assert_int_eq(reports, 1);
#endif
}
END_TEST

static const char *name_by_return(int index)
{
    CALL_UNDER(GF_CHECK_RETURN, index, gf_last_failure()->name, );
    return "did not return";
}

START_TEST(return_returns_the_value)
{
    arm_fault(_i);

    const char *name = name_by_return(_i);

    ck_assert_str_eq(name, expected->name);
    ck_assert_int_eq(reports, 1);
}
END_TEST

START_TEST(goto_jumps)
{
    arm_fault(_i);
    CALL_UNDER(GF_CHECK_GOTO, _i, clean_up, );
    ck_abort_msg("did not jump");
clean_up:
    ck_assert_str_eq(gf_last_failure()->name, expected->name);
    ck_assert_int_eq(reports, 1);
}
END_TEST

START_TEST(launch_check_aborts_on_a_failed_launch)
{
    dim3 one = {1, 1, 1};

    GF_ARM("cudaLaunchKernel");
    cudaLaunchKernel(&made, one, one, nullptr, 0, nullptr);
    GF_CHECK_LAUNCH();
}
END_TEST

START_TEST(reported_or_expected_error_is_not_blamed_on_a_launch)
{
    GF_ARM("cudaMalloc:1-2:oom");
    GF_CHECK_LOG(cudaMalloc(&made.memory, 256));
    ck_assert_int_eq(GF_CHECK_LAUNCH(), cudaSuccess);
    GF_CHECK(GF_EXPECT(cudaErrorMemoryAllocation, cudaMalloc(&made.memory, 256)));
    ck_assert_int_eq(GF_CHECK_LAUNCH(), cudaSuccess);
}
END_TEST

START_TEST(unreported_error_stays_in_the_slot)
{
    GF_ARM("cudaMalloc:1:oom, cudaSetDevice:1:cudaErrorInvalidDevice");

    cudaError_t earlier = cudaMalloc(&made.memory, 256);

    cudaSetDevice(0);
    GF_CHECK_LOG(earlier);
    ck_assert_int_eq(cudaGetLastError(), cudaErrorInvalidDevice);
}
END_TEST

void add_tests(TCase *tests)
{
    gf_add_check_fixture(tests);
    tcase_add_loop_test_raise_signal(tests, check_aborts, SIGABRT, 0, FAULT_COUNT);
    tcase_add_loop_test_raise_signal(tests, abort_aborts, SIGABRT, 0, FAULT_COUNT);
    tcase_add_loop_test_raise_signal(tests, function_form_aborts, SIGABRT, 0, FAULT_COUNT);
    tcase_add_loop_exit_test(tests, exit_exits_with_failure, EXIT_FAILURE, 0, FAULT_COUNT);
    tcase_add_loop_test(tests, log_reports_and_is_false, 0, FAULT_COUNT);
    tcase_add_loop_test(tests, into_keeps_the_failure, 0, FAULT_COUNT);
    tcase_add_loop_test(tests, debug_makes_the_call_and_reports_unless_ndebug, 0, FAULT_COUNT);
    tcase_add_loop_test(tests, return_returns_the_value, 0, FAULT_COUNT);
    tcase_add_loop_test(tests, goto_jumps, 0, FAULT_COUNT);
    tcase_add_test_raise_signal(tests, launch_check_aborts_on_a_failed_launch, SIGABRT);
    tcase_add_test(tests, reported_or_expected_error_is_not_blamed_on_a_launch);
    tcase_add_test(tests, unreported_error_stays_in_the_slot);
}
