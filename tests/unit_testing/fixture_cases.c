/* Check tests that the fixture must fail, named bad_*, and their twins that it must pass.
 * test_helpers.py reads the results. */
#include "unit.h"

#include <cuda_runtime_api.h>
#include <gpufault/check_fixture.h>

static void *memory;

static void allocate_under(const char *spec)
{
    GF_ARM(spec);
    cudaMalloc(&memory, 256);
    cudaFree(memory);
}

#define CASE(name, ...)                                                                            \
    START_TEST(name)                                                                               \
    {                                                                                              \
        __VA_ARGS__;                                                                               \
    }                                                                                              \
    END_TEST

CASE(good_fired, allocate_under("cudaMalloc"), cudaGetLastError())
CASE(bad_unfired, allocate_under("cudaMalloc:2"))
CASE(bad_spec, allocate_under("cudaMaloc"))
CASE(bad_leak, cudaMalloc(&memory, 256))
CASE(good_leak_allowed, gf_fixture_skip(GF_VERIFY_NO_LEAKS), cudaMalloc(&memory, 256))
CASE(bad_last_error, allocate_under("cudaMalloc"))
CASE(bad_assertion, allocate_under("cudaMalloc:*:fatal"), ck_abort_msg("on purpose"))
CASE(good_after_a_failed_test, ck_assert(!cudaMalloc(&memory, 256) && !cudaFree(memory)))

CASE(good_exit, allocate_under("cudaMalloc"), exit(EXIT_FAILURE))
CASE(bad_exit_unfired, allocate_under("cudaMalloc:2"), exit(EXIT_FAILURE))
CASE(bad_exit_never_reached, allocate_under("cudaMalloc:2"))
CASE(bad_exit_spec, allocate_under("cudaMaloc"), exit(EXIT_FAILURE))
CASE(good_signal, allocate_under("cudaMalloc"), abort())
CASE(bad_signal_unfired, allocate_under("cudaMalloc:2"), abort())

START_TEST(good_child_process_exits_freely)
{
    int status = -1;

    GF_ARM("cudaMalloc");
    if (fork() == 0)
        exit(EXIT_SUCCESS);
    wait(&status);
    ck_assert_int_eq(status, 0);
    ck_assert(cudaMalloc(&memory, 256) && cudaGetLastError());
}
END_TEST

void add_tests(TCase *tests)
{
    gf_add_check_fixture(tests);
    tcase_add_test(tests, good_fired);
    tcase_add_test(tests, bad_unfired);
    tcase_add_test(tests, bad_spec);
    tcase_add_test(tests, good_leak_allowed);
    tcase_add_test(tests, bad_leak);
    tcase_add_test(tests, bad_last_error);
    tcase_add_test(tests, bad_assertion);
    tcase_add_test(tests, good_after_a_failed_test);
    if (getenv("CK_FORK"))
        return;
    tcase_add_exit_test(tests, good_exit, EXIT_FAILURE);
    tcase_add_exit_test(tests, bad_exit_unfired, EXIT_FAILURE);
    tcase_add_exit_test(tests, bad_exit_never_reached, EXIT_FAILURE);
    tcase_add_exit_test(tests, bad_exit_spec, EXIT_FAILURE);
    tcase_add_test_raise_signal(tests, good_signal, SIGABRT);
    tcase_add_test_raise_signal(tests, bad_signal_unfired, SIGABRT);
    tcase_add_test(tests, good_child_process_exits_freely);
}
