#include "base/lock.h"
#include "fake_call.h"
#include "ledger/ledger.h"
#include "unit.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

[[gnu::noinline]] static void count_one(const struct resource *, void *count)
{
    ++*(size_t *)count;
}

static size_t live_count(void)
{
    size_t count = 0;

    ledger_each(count_one, &count);
    return count;
}

static void note(const char *name, uint64_t first, uint64_t second, int status, int device)
{
    struct invocation invocation = FAKE_INVOCATION(name);

    invocation.call.words[0] = first;
    invocation.call.words[1] = second;
    ledger_note(&invocation, status, device);
}

static void allocate(uint64_t address, uint64_t bytes, int device)
{
    note("cudaMalloc", (uintptr_t)&address, bytes, 0, device);
}

static void release(uint64_t address, int status)
{
    note("cudaFree", address, 0, status, 0);
}

static void check_order(const struct resource *resource, void *previous)
{
    ck_assert_uint_gt(resource->order, *(uint64_t *)previous);
    *(uint64_t *)previous = resource->order;
}

START_TEST(agrees_with_a_plain_array)
{
    constexpr int ADDRESS_COUNT = 5000;
    static uint64_t sizes[ADDRESS_COUNT];
    uint64_t total = 0, count = 0, order = 0;
    unsigned seed = 5;

    for (int step = 0; step < 50000; step++) {
        uint64_t index = rand_r(&seed) % ADDRESS_COUNT, address = (index + 1) * 512;

        if (ledger_find(RESOURCE_DEVICE_MEMORY, address, nullptr) != (sizes[index] > 0))
            ck_abort_msg("wrong about %d at step %d", (int)address, step);
        if (sizes[index]) {
            release(address, 0);
            total -= sizes[index];
            count--;
            sizes[index] = 0;
        } else {
            sizes[index] = 1 + rand_r(&seed) % 512;
            allocate(address, sizes[index], 1);
            total += sizes[index];
            count++;
        }
    }
    ck_assert_uint_eq(live_count(), count);
    ck_assert_uint_eq(ledger_device_bytes(1), total);
    ledger_each(check_order, &order);
}

START_TEST(an_address_may_be_reused_before_its_release_is_noted)
{
    struct resource found;

    allocate(512, 10, 0);
    allocate(512, 20, 0);
    release(512, 0);
    ck_assert(ledger_find(RESOURCE_DEVICE_MEMORY, 512, &found));
    ck_assert_uint_eq(found.bytes, 20);
    ck_assert_uint_eq(live_count(), 1);
}

START_TEST(failed_calls_acquire_and_release_nothing)
{
    uint64_t address = 1024;
    struct resource found;

    note("cudaMalloc", (uintptr_t)&address, 8, STATUS_cudaErrorMemoryAllocation, 0);
    allocate(512, 10, 0);
    release(512, STATUS_cudaErrorInvalidValue);
    ck_assert_uint_eq(live_count(), 1);
    ck_assert(ledger_find(RESOURCE_DEVICE_MEMORY, 512, &found) && found.release_failed);
}

static uint64_t leaked_bytes(uint64_t after, size_t index)
{
    struct resource found;

    return ledger_find_leak(after, index, &found) ? found.bytes : 0;
}

START_TEST(leaks_are_found_in_any_order_while_they_change)
{
    for (uint64_t size = 1; size <= 5; size++)
        allocate(512 * size, size, 0);
    ck_assert(leaked_bytes(0, 3) == 4 && leaked_bytes(0, 1) == 2 && leaked_bytes(2, 1) == 4);
    release(512 * 3, STATUS_cudaErrorInvalidValue);
    ck_assert(leaked_bytes(2, 1) == 5 && ledger_leak_count() == 4);
    release(512 * 5, 0);
    release(512 * 3, 0);
    ck_assert(leaked_bytes(2, 1) == 0 && ledger_leak_count() == 3);
    allocate(512, 6, 0);
    ck_assert_uint_eq(leaked_bytes(2, 1), 6);
}

START_TEST(a_reset_empties_one_device)
{
    uint64_t handle = 7;

    allocate(512, 10, 0);
    allocate(1024, 20, 1);
    note("cublasCreate_v2", (uintptr_t)&handle, 0, 0, 1);
    note("cudaDeviceReset", 0, 0, 0, 1);
    ck_assert_uint_eq(ledger_device_bytes(0), 10);
    ck_assert_uint_eq(ledger_device_bytes(1), 0);
    ck_assert(ledger_find(RESOURCE_HANDLE, handle, nullptr));
}

static void *churn(void *must_stop)
{
    while (!*(_Atomic bool *)must_stop) {
        allocate(512, 1, 0);
        release(512, 0);
    }
    return nullptr;
}

START_TEST(a_forked_child_can_use_it_whatever_other_threads_do)
{
    _Atomic bool must_stop = false;
    pthread_t thread;

    pthread_atfork(locks_take_all, locks_release_all, locks_release_all);
    allocate(4096, 1, 0);
    pthread_create(&thread, nullptr, churn, &must_stop);
    for (int round = 0, status; round < 50; round++) {
        if (fork() == 0)
            _exit(!ledger_find(RESOURCE_DEVICE_MEMORY, 4096, nullptr));
        wait(&status);
        ck_assert_int_eq(status, 0);
    }
    must_stop = true;
    pthread_join(thread, nullptr);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, agrees_with_a_plain_array);
    tcase_add_test(tests, an_address_may_be_reused_before_its_release_is_noted);
    tcase_add_test(tests, failed_calls_acquire_and_release_nothing);
    tcase_add_test(tests, leaks_are_found_in_any_order_while_they_change);
    tcase_add_test(tests, a_reset_empties_one_device);
    tcase_add_test(tests, a_forked_child_can_use_it_whatever_other_threads_do);
}
