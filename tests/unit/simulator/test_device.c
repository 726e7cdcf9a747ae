/* What no probe can record: several devices, stale handles, the host's memory, and fork(). */
#include "calling.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static uint64_t free_bytes(void)
{
    uint64_t bytes = 0;

    SUCCEEDS(cudaMemGetInfo, AT(bytes));
    return bytes;
}

START_TEST(device_memory_costs_the_host_only_what_is_written)
{
    const uint64_t size = 32ULL << 30;
    uint64_t first = device_memory(size);
    uint64_t second = device_memory(size);
    struct rusage usage;

    SUCCEEDS(cudaMemset, first, 0, size);
    SUCCEEDS(cudaMemcpy, second, first, size, 3);
    SUCCEEDS(cudaMemset, second + size - 4, 1, 4);
    ck_assert_int_eq(read_int(second + size - 4), 0x01010101);
    SUCCEEDS(cudaMemset, second + 1, 0, size - 2);
    ck_assert_int_eq(read_int(second + size - 4), 0x01000000);
    getrusage(RUSAGE_SELF, &usage);
    ck_assert_int_lt(usage.ru_maxrss, 256L * 1024);
}

START_TEST(the_host_faults_on_a_device_address)
{
    uint64_t address = device_memory(4);

    signal(SIGSEGV, SIG_DFL);
    *(volatile int *)address = 1;
}

START_TEST(each_device_has_its_own_memory_and_peers)
{
    uint64_t before = free_bytes();
    int can_access = 0;

    SUCCEEDS(cudaSetDevice, 1);
    device_memory(1ULL << 30);
    ck_assert_uint_eq(before - free_bytes(), 1ULL << 30);
    SUCCEEDS(cudaSetDevice, 0);
    ck_assert_uint_eq(free_bytes(), before);
    SUCCEEDS(cudaDeviceCanAccessPeer, AT(can_access), 0, 1);
    ck_assert(can_access);
    SUCCEEDS(cudaDeviceEnablePeerAccess, 1);
    ck_assert_int_eq(CALL(cudaDeviceEnablePeerAccess, 1), STATUS_cudaErrorPeerAccessAlreadyEnabled);
    SUCCEEDS(cudaDeviceDisablePeerAccess, 1);
    ck_assert_int_eq(CALL(cudaDeviceDisablePeerAccess, 1), STATUS_cudaErrorPeerAccessNotEnabled);
}

START_TEST(addresses_are_dealt_out_for_ever)
{
    uint64_t kept = device_memory(4);

    SUCCEEDS(cudaMemset, kept, 1, 4);
    for (int round = 0; round < 1000; round++)
        SUCCEEDS(cudaFree, device_memory(64ULL << 30));
    ck_assert_int_eq(read_int(kept), 0x01010101);
}

START_TEST(a_released_handle_is_refused_even_after_another_is_made)
{
    uint64_t old = 0;
    uint64_t fresh = 0;

    SUCCEEDS(cudaStreamCreate, AT(old));
    SUCCEEDS(cudaStreamDestroy, old);
    SUCCEEDS(cudaStreamCreate, AT(fresh));
    ck_assert_int_eq(CALL(cudaStreamSynchronize, old), STATUS_cudaErrorInvalidResourceHandle);
    SUCCEEDS(cudaDeviceReset, 0);
    ck_assert_int_eq(CALL(cudaStreamSynchronize, fresh), STATUS_cudaErrorInvalidResourceHandle);
}

START_TEST(a_log_callback_gets_a_handle)
{
    uint64_t handle = 0;

    SUCCEEDS(cuLogsRegisterCallback, (uintptr_t)abort, 0, AT(handle));
    SUCCEEDS(cuLogsUnregisterCallback, handle);
    ck_assert_int_eq(CALL(cuLogsUnregisterCallback, 0), STATUS_CUDA_ERROR_INVALID_VALUE);
}

static int launch_with(unsigned copy, unsigned threads)
{
    const struct symbol *symbol = catalog_find_symbol("cudaLaunchKernel", CUDA_13);
    struct call call = call_of(symbol, (const uint64_t[CALL_MAX_WORDS]){(uintptr_t)launch_with});
    uint64_t result;

    memcpy((void *)call_bytes(&call, 1), (const unsigned[]){1, 1, 1}, 3 * sizeof threads);
    memcpy((void *)call_bytes(&call, 2), (const unsigned[]){threads, 1, 1}, 3 * sizeof threads);
    call.copy = copy;
    simulator_call(&call, &result);
    return (int)result;
}

START_TEST(each_copy_of_the_runtime_has_its_own_codes_and_last_error)
{
    simulator_note_runtime(1, CUDA_12);
    ck_assert_int_eq(launch_with(1, 4096), STATUS_cudaErrorInvalidConfiguration);
    SUCCEEDS(cudaGetLastError, 0);
    ck_assert_int_eq(launch_with(0, 4096), STATUS_cudaErrorInvalidValue);
    ck_assert_int_eq(CALL(cudaGetLastError, 0), STATUS_cudaErrorInvalidValue);
}

START_TEST(a_kernel_is_running_only_when_first_asked_about)
{
    int busy = 0;

    /* A thread that is put aside for long enough finds the kernel finished. */
    for (int round = 0; round < 10; round++) {
        ck_assert_int_eq(launch_with(0, 1), 0);
        busy += CALL(cudaStreamQuery, 0) == STATUS_cudaErrorNotReady;
        SUCCEEDS(cudaStreamQuery, 0);
    }
    ck_assert_int_gt(busy, 0);
    ck_assert_int_eq(launch_with(0, 1), 0);
    usleep(100000);
    SUCCEEDS(cudaStreamQuery, 0);
}

static void expect_success_of(pid_t child)
{
    int status = -1;

    waitpid(child, &status, 0);
    ck_assert_int_eq(status, 0);
}

START_TEST(a_forked_child_has_a_private_copy_of_everything)
{
    uint64_t device = device_memory(MIB);
    int *pinned = nullptr;
    pid_t child;

    SUCCEEDS(cudaMallocHost, AT(pinned), 4);
    SUCCEEDS(cudaMemset, device, 1, MIB);
    child = fork();
    if (child == 0) {
        *pinned = read_int(device);
        _exit(*pinned != 0x01010101 || CALL(cudaMemset, device, 2, MIB) || CALL(cudaFree, device));
    }
    expect_success_of(child);
    ck_assert_int_eq(read_int(device), 0x01010101);
    ck_assert_int_eq(*pinned, 0);
}

static sem_t entered;
static sem_t released;

static void hold(void *)
{
    sem_post(&entered);
    sem_wait(&released);
}

START_TEST(a_forked_child_is_not_held_up_by_its_parents_callback)
{
    uint64_t device = device_memory(4);
    pid_t child;

    sem_init(&entered, 0, 0);
    sem_init(&released, 0, 0);
    SUCCEEDS(cudaLaunchHostFunc, 0, (uintptr_t)hold);
    SUCCEEDS(cudaMemsetAsync, device, 1, 4);
    sem_wait(&entered);
    child = fork();
    if (child == 0)
        _exit(read_int(device) != 0x01010101);
    expect_success_of(child);
    ck_assert_int_eq(CALL(cudaStreamQuery, 0), STATUS_cudaErrorNotReady);
    sem_post(&released);
    ck_assert_int_eq(read_int(device), 0x01010101);
}

static void *churn(void *number)
{
    int own = (int)(uintptr_t)number;
    int wrong = CALL(cudaSetDevice, own % 2);

    for (int round = 0; round < 300; round++) {
        uint64_t address = device_memory(4);

        wrong |= CALL(cudaMemcpyAsync_ptsz, address, AT(own), 4, TO_DEVICE);
        wrong |= read_int(address) != own || CALL(cudaFree, address);
    }
    return (void *)(uintptr_t)wrong;
}

START_TEST(threads_do_not_disturb_each_other)
{
    uint64_t before = free_bytes();
    pthread_t threads[8];
    void *wrong;

    for (uintptr_t index = 0; index < 8; index++)
        pthread_create(&threads[index], nullptr, churn, (void *)index);
    for (int index = 0; index < 8; index++) {
        pthread_join(threads[index], &wrong);
        ck_assert_ptr_null(wrong);
    }
    ck_assert_uint_eq(free_bytes(), before);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_two_devices, nullptr);
    tcase_add_test(tests, device_memory_costs_the_host_only_what_is_written);
    tcase_add_test_raise_signal(tests, the_host_faults_on_a_device_address, SIGSEGV);
    tcase_add_test(tests, each_device_has_its_own_memory_and_peers);
    tcase_add_test(tests, addresses_are_dealt_out_for_ever);
    tcase_add_test(tests, a_released_handle_is_refused_even_after_another_is_made);
    tcase_add_test(tests, a_log_callback_gets_a_handle);
    tcase_add_test(tests, each_copy_of_the_runtime_has_its_own_codes_and_last_error);
    tcase_add_test(tests, a_kernel_is_running_only_when_first_asked_about);
    tcase_add_test(tests, a_forked_child_has_a_private_copy_of_everything);
    tcase_add_test(tests, a_forked_child_is_not_held_up_by_its_parents_callback);
    tcase_add_test(tests, threads_do_not_disturb_each_other);
}
