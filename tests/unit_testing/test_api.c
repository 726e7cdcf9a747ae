/* The C API of gpufault/inject.h. Each test is a process of its own. */
#include "unit.h"

#include <cuda_runtime_api.h>
#include <gpufault/inject.h>
#include <pthread.h>

/* Not inlined, so that a fault's description can name it. */
[[gnu::noinline]] static cudaError_t allocate_and_free(void)
{
    void *memory = nullptr;
    cudaError_t status = cudaMalloc(&memory, 256);

    return status ? status : cudaFree(memory);
}

static void assert_mentions(const char *text, const char *part)
{
    ck_assert_msg(text && strstr(text, part), "no '%s' in '%s'", part, text ? text : "NULL");
}

START_TEST(rule_counts_from_when_it_is_armed)
{
    ck_assert_int_eq(allocate_and_free(), cudaSuccess);
    ck_assert(gf_arm("cudaMalloc:2:oom"));
    ck_assert_int_eq(allocate_and_free(), cudaSuccess);
    ck_assert(gf_fired() == 0 && gf_unfired() == 1);
    ck_assert_int_eq(allocate_and_free(), cudaErrorMemoryAllocation);
    ck_assert(gf_fired() == 1 && gf_unfired() == 0);
    ck_assert_int_eq(allocate_and_free(), cudaSuccess);
}
END_TEST

START_TEST(bad_spec_arms_none_of_its_rules)
{
    ck_assert(!gf_arm("cudaMalloc:1, cudaMaloc:1"));
    assert_mentions(gf_error(), "cudaMaloc");
    ck_assert(!gf_arm(""));
    ck_assert(!gf_arm(nullptr));
    ck_assert_int_eq(allocate_and_free(), cudaSuccess);
}
END_TEST

START_TEST(fired_fault_says_what_and_where)
{
    struct gf_fault fault;

    ck_assert(gf_arm("@alloc:2:oom"));
    allocate_and_free();
    allocate_and_free();
    ck_assert(gf_fired_fault(0, &fault));
    ck_assert_str_eq(fault.function, "cudaMalloc");
    ck_assert_str_eq(fault.error_name, "cudaErrorMemoryAllocation");
    ck_assert(fault.call == 2 && fault.error == cudaErrorMemoryAllocation);
    assert_mentions(fault.where, "allocate_and_free");
    ck_assert(!gf_fired_fault(1, &fault));
}
END_TEST

START_TEST(calls_are_counted_by_name_and_class_until_a_reset)
{
    allocate_and_free();
    allocate_and_free();
    ck_assert_int_eq(gf_calls("cudaMalloc"), 2);
    ck_assert_int_eq(gf_calls("@runtime"), 4);
    ck_assert_int_eq(gf_calls("@launch"), 0);
    ck_assert_int_eq(gf_calls("noSuchFunction"), -1);
    gf_reset();
    ck_assert_int_eq(gf_calls("@runtime"), 0);
}
END_TEST

START_TEST(reset_drops_rules_and_undoes_a_lost_context)
{
    ck_assert(gf_arm("cudaDeviceSynchronize:*:fatal"));
    ck_assert_int_eq(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
    ck_assert_int_eq(allocate_and_free(), cudaErrorIllegalAddress);
    gf_reset();
    ck_assert_uint_eq(gf_fired(), 0);
    ck_assert_int_eq(cudaGetLastError(), cudaSuccess);
    ck_assert_int_eq(allocate_and_free(), cudaSuccess);
    ck_assert_int_eq(cudaDeviceSynchronize(), cudaSuccess);
}
END_TEST

START_TEST(pauses_nest_and_hide_calls_from_rules)
{
    ck_assert(gf_arm("cudaMalloc:2:oom"));
    gf_pause();
    gf_pause();
    gf_resume();
    for (int call = 0; call < 3; call++)
        ck_assert_int_eq(allocate_and_free(), cudaSuccess);
    gf_resume();
    ck_assert_int_eq(allocate_and_free(), cudaSuccess);
    ck_assert_int_eq(allocate_and_free(), cudaErrorMemoryAllocation);
}
END_TEST

static void *allocate_on_thread(void *status)
{
    *(cudaError_t *)status = allocate_and_free();
    return nullptr;
}

static cudaError_t status_on_another_thread(void)
{
    cudaError_t status = cudaErrorUnknown;
    pthread_t thread;

    ck_assert_int_eq(pthread_create(&thread, nullptr, allocate_on_thread, &status), 0);
    pthread_join(thread, nullptr);
    return status;
}

START_TEST(rule_reaches_other_threads_unless_limited)
{
    ck_assert(gf_arm("cudaMalloc:1:oom:thread"));
    ck_assert_int_eq(status_on_another_thread(), cudaSuccess);
    ck_assert_int_eq(allocate_and_free(), cudaErrorMemoryAllocation);
    ck_assert(gf_arm("cudaMalloc:1:oom"));
    ck_assert_int_eq(status_on_another_thread(), cudaErrorMemoryAllocation);
}
END_TEST

START_TEST(live_resources_are_described_oldest_first)
{
    cudaStream_t stream;
    void *memory;

    ck_assert_int_eq(cudaMalloc(&memory, 768), cudaSuccess);
    ck_assert_int_eq(cudaStreamCreate(&stream), cudaSuccess);
    ck_assert_uint_eq(gf_live_resources(), 2);
    assert_mentions(gf_live_resource(0), "768 bytes from cudaMalloc");
    assert_mentions(gf_live_resource(1), "cudaStreamCreate");
    ck_assert_ptr_null(gf_live_resource(2));
    cudaFree(memory);
    cudaStreamDestroy(stream);
    ck_assert_uint_eq(gf_live_resources(), 0);
}
END_TEST

START_TEST(resource_from_before_the_reset_is_live_but_no_leak)
{
    void *memory;

    ck_assert_int_eq(cudaMalloc(&memory, 256), cudaSuccess);
    assert_mentions(gf_verify(GF_VERIFY_ALL), "leaked");
    ck_assert_ptr_null(gf_verify(GF_VERIFY_FIRED | GF_VERIFY_LAST_ERROR));
    gf_reset();
    ck_assert_uint_eq(gf_live_resources(), 1);
    ck_assert_ptr_null(gf_verify(GF_VERIFY_ALL));
}
END_TEST

START_TEST(last_error_is_seen_whether_injected_or_real_and_stays)
{
    ck_assert(gf_arm("cudaMalloc:1:oom"));
    allocate_and_free();
    ck_assert_int_eq(gf_last_error(), cudaErrorMemoryAllocation);
    ck_assert_int_eq(cudaGetLastError(), cudaErrorMemoryAllocation);
    ck_assert_int_eq(gf_last_error(), 0);
    cudaSetDevice(999);
    assert_mentions(gf_verify(GF_VERIFY_LAST_ERROR), "cudaErrorInvalidDevice");
    gf_reset();
    ck_assert_int_eq(cudaGetLastError(), cudaSuccess);
}
END_TEST

/* Which of three calls failed first, from 1, or 0. */
static int first_of_three_to_fail(void)
{
    for (int call = 1; call <= 3; call++)
        if (allocate_and_free() != cudaSuccess)
            return call;
    return 0;
}

START_TEST(loop_fails_each_call_in_turn_and_then_none)
{
    static const char *const specs[] = {"@alloc", "cudaMalloc:fatal", "@alloc:oom:thread"};
    int order = 0;

    GF_FOR_EACH_FAULT (specs[_i])
        order = order * 10 + first_of_three_to_fail();
    ck_assert_int_eq(order, 1230);
    ck_assert_int_eq(first_of_three_to_fail(), 0);
}
END_TEST

static void return_before_the_second_fault(void)
{
    int round = 0;

    GF_FOR_EACH_FAULT ("@alloc") {
        if (++round == 2)
            return;
        first_of_three_to_fail();
    }
}

START_TEST(loop_left_early_leaves_no_rule)
{
    int round = 0;

    GF_FOR_EACH_FAULT ("@alloc") {
        if (++round == 2)
            break;
        first_of_three_to_fail();
    }
    ck_assert_int_eq(first_of_three_to_fail(), 0);
    return_before_the_second_fault();
    ck_assert_int_eq(first_of_three_to_fail(), 0);
}
END_TEST

START_TEST(loop_that_cannot_inject_ends_the_process)
{
    static const char *const specs[] = {"@launch", "cudaMaloc", "cudaMalloc:2", ""};

    GF_FOR_EACH_FAULT (specs[_i])
        first_of_three_to_fail();
}
END_TEST

START_TEST(loop_left_before_any_fault_ends_the_process)
{
    GF_FOR_EACH_FAULT ("@alloc")
        break;
}
END_TEST

START_TEST(loop_cut_short_by_a_reset_ends_the_process)
{
    GF_FOR_EACH_FAULT ("@alloc") {
        first_of_three_to_fail();
        gf_reset();
    }
}
END_TEST

/* As an allocator does that frees its cache and tries again, on another line. */
static bool allocate_with_a_retry(void)
{
    void *memory;

    return allocate_and_free() == cudaSuccess ||
           (cudaMallocAsync(&memory, 256, nullptr) == cudaSuccess &&
            cudaFreeAsync(memory, nullptr) == cudaSuccess);
}

START_TEST(loop_keeps_memory_short_for_one_round)
{
    int failures = 0, rounds = 0;

    GF_FOR_EACH_FAULT (_i ? "@alloc:oom:stays" : "@alloc:oom") {
        failures += !allocate_with_a_retry();
        failures += !allocate_with_a_retry();
        ck_assert_uint_le(gf_fired(), 1);
        gf_pause();
        ck_assert_int_eq(allocate_and_free(), cudaSuccess);
        gf_resume();
        rounds++;
    }
    ck_assert_int_eq(rounds, 3);
    ck_assert_int_eq(failures, _i ? 3 : 0);
}
END_TEST

START_TEST(reset_brings_the_driver_back)
{
    ck_assert(gf_arm("@runtime:nodriver"));
    ck_assert_int_eq(allocate_and_free(), cudaErrorInsufficientDriver);
    ck_assert_int_eq(cudaDeviceSynchronize(), cudaErrorInsufficientDriver);
    gf_reset();
    ck_assert_int_eq(allocate_and_free(), cudaSuccess);
    ck_assert_int_eq(cudaGetLastError(), cudaSuccess);
}
END_TEST

START_TEST(captures_outlast_a_reset_until_they_are_ended)
{
    enum cudaStreamCaptureStatus state;
    cudaStream_t streams[2];

    for (int index = 0; index < 2; index++)
        cudaStreamCreate(&streams[index]);
    for (int index = 0; index < 2; index++)
        ck_assert_int_eq(cudaStreamBeginCapture(streams[index], cudaStreamCaptureModeGlobal), 0);
    if (_i)
        ck_assert_int_ne(cudaStreamSynchronize(streams[0]), cudaSuccess);
    gf_reset();
    ck_assert_int_eq(cudaStreamIsCapturing(streams[1], &state), cudaSuccess);
    ck_assert_int_ne(state, cudaStreamCaptureStatusNone);
    gf_end_captures();
    for (int index = 0; index < 2; index++) {
        ck_assert_int_eq(cudaStreamIsCapturing(streams[index], &state), cudaSuccess);
        ck_assert_int_eq(state, cudaStreamCaptureStatusNone);
    }
    ck_assert_int_eq(allocate_and_free(), cudaSuccess);
    ck_assert_ptr_null(gf_verify(GF_VERIFY_ALL));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, gf_reset, nullptr);
    tcase_add_test(tests, rule_counts_from_when_it_is_armed);
    tcase_add_test(tests, bad_spec_arms_none_of_its_rules);
    tcase_add_test(tests, fired_fault_says_what_and_where);
    tcase_add_test(tests, calls_are_counted_by_name_and_class_until_a_reset);
    tcase_add_test(tests, reset_drops_rules_and_undoes_a_lost_context);
    tcase_add_test(tests, pauses_nest_and_hide_calls_from_rules);
    tcase_add_test(tests, rule_reaches_other_threads_unless_limited);
    tcase_add_test(tests, live_resources_are_described_oldest_first);
    tcase_add_test(tests, resource_from_before_the_reset_is_live_but_no_leak);
    tcase_add_test(tests, last_error_is_seen_whether_injected_or_real_and_stays);
    tcase_add_loop_test(tests, loop_fails_each_call_in_turn_and_then_none, 0, 3);
    tcase_add_test(tests, loop_left_early_leaves_no_rule);
    tcase_add_loop_test(tests, loop_keeps_memory_short_for_one_round, 0, 2);
    tcase_add_test(tests, reset_brings_the_driver_back);
    tcase_add_loop_test(tests, captures_outlast_a_reset_until_they_are_ended, 0, 2);
    tcase_add_loop_exit_test(tests, loop_that_cannot_inject_ends_the_process, 125, 0, 4);
    tcase_add_exit_test(tests, loop_left_before_any_fault_ends_the_process, 125);
    tcase_add_exit_test(tests, loop_cut_short_by_a_reset_ends_the_process, 125);
}
