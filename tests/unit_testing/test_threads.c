/* Arming and resetting while other threads call. Meant above all for ThreadSanitizer. */
#include "unit.h"

#include <cuda_runtime_api.h>
#include <gpufault/inject.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

constexpr int WORKERS = 3;
constexpr int ROUNDS = 200;

static atomic_bool is_over;
static atomic_int wrong_statuses;

static void expect_possible(cudaError_t status)
{
    if (status != cudaSuccess && status != cudaErrorMemoryAllocation &&
        status != cudaErrorIllegalAddress)
        wrong_statuses++;
}

static void *call_until_over(void *unused)
{
    while (!is_over) {
        void *memory = nullptr;

        expect_possible(cudaMalloc(&memory, 256));
        expect_possible(cudaDeviceSynchronize());
        expect_possible(cudaFree(memory));
        expect_possible(cudaGetLastError());
        sched_yield();
    }
    return unused;
}

static void arm_watch_and_reset(const char *spec)
{
    struct gf_fault fault;

    ck_assert(gf_arm(spec));
    while (gf_unfired() > 0)
        sched_yield();
    gf_pause();
    gf_fired_fault(0, &fault);
    gf_calls("@runtime");
    gf_live_resource(0);
    gf_verify(GF_VERIFY_ALL);
    gf_resume();
    gf_reset();
}

START_TEST(rules_come_and_go_while_threads_call)
{
    static const char *const specs[] = {"cudaMalloc:2:oom", "@alloc:*:oom:size>=1",
                                        "cudaDeviceSynchronize:1:fatal:transient", "@wait:1:fatal"};
    pthread_t workers[WORKERS];

    gf_reset();
    for (int index = 0; index < WORKERS; index++)
        ck_assert_int_eq(pthread_create(&workers[index], nullptr, call_until_over, nullptr), 0);
    for (int round = 0; round < ROUNDS; round++)
        arm_watch_and_reset(specs[round % 4]);
    is_over = true;
    for (int index = 0; index < WORKERS; index++)
        pthread_join(workers[index], nullptr);

    ck_assert_int_eq(wrong_statuses, 0);
    ck_assert_int_eq(cudaDeviceSynchronize(), cudaSuccess);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, rules_come_and_go_while_threads_call);
}
