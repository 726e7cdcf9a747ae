/* Several ranks driven by one thread. tests/simulator/ has ranks that run side by side. */
#include "calling.h"

#include <stdlib.h>

START_TEST(one_thread_drives_two_ranks_in_a_group)
{
    constexpr int INT32 = 2;
    uint64_t ranks[2] = {};
    uint64_t buffers[2];

    SUCCEEDS(ncclCommInitAll, AT(ranks), 2);
    SUCCEEDS(ncclGroupStart, 0);
    for (int rank = 0; rank < 2; rank++) {
        SUCCEEDS(cudaSetDevice, rank);
        buffers[rank] = device_memory(4);
        SUCCEEDS(cudaMemset, buffers[rank], rank + 1, 4);
        SUCCEEDS(ncclAllReduce, buffers[rank], buffers[rank], 1, INT32, 0, ranks[rank]);
    }
    SUCCEEDS(ncclGroupEnd, 0);
    ck_assert_int_eq(read_int(buffers[0]), 0x03030303);
    ck_assert_int_eq(read_int(buffers[1]), 0x03030303);
    /* Ranks that disagree on the size never finish. */
    SUCCEEDS(ncclAllReduce, buffers[0], buffers[0], 1, INT32, 0, ranks[0]);
    SUCCEEDS(ncclAllReduce, buffers[1], buffers[1], 1, 0, 0, ranks[1]);
    ck_assert_int_eq(CALL(cudaStreamQuery, 0), STATUS_cudaErrorNotReady);
    ck_assert_int_eq(CALL(cudaStreamQuery, 0), STATUS_cudaErrorNotReady);
    SUCCEEDS(ncclCommAbort, ranks[1]);
    SUCCEEDS(cudaDeviceSynchronize, 0);
}

static int start_rank(uint64_t *communicator, const char *id, int rank)
{
    const struct symbol *symbol = catalog_find_symbol("ncclCommInitRank", CUDA_13);
    struct call call =
        call_of(symbol, (const uint64_t[CALL_MAX_WORDS]){(uintptr_t)communicator, 2, 0, rank});
    uint64_t result;

    SUCCEEDS(cudaSetDevice, rank);
    memcpy((void *)call_bytes(&call, 2), id, symbol_parameter(symbol, 2)->size);
    simulator_call(&call, &result);
    return (int)result;
}

static int state_of(uint64_t communicator)
{
    int state = -1;

    SUCCEEDS(ncclCommGetAsyncError, communicator, AT(state));
    return state;
}

START_TEST(a_non_blocking_rank_is_in_progress_until_its_peer_comes)
{
    uint64_t ranks[2] = {};
    char id[128] = "";

    setenv("NCCL_COMM_BLOCKING", "0", 1);
    SUCCEEDS(ncclGetUniqueId, AT(id));
    ck_assert_int_eq(start_rank(&ranks[1], id, 1), STATUS_ncclInProgress);
    ck_assert_int_eq(state_of(ranks[1]), STATUS_ncclInProgress);
    ck_assert_int_eq(CALL(ncclAllReduce, 0, 0, 0, 0, 0, ranks[1]), STATUS_ncclInvalidArgument);
    ck_assert_int_eq(start_rank(&ranks[0], id, 0), STATUS_ncclInProgress);
    ck_assert_int_eq(state_of(ranks[0]), 0);
    ck_assert_int_eq(state_of(ranks[1]), 0);
}

START_TEST(a_rank_that_waits_for_its_peer_can_be_aborted)
{
    uint64_t lonely = 0;
    char id[128] = "";

    setenv("NCCL_COMM_BLOCKING", "0", 1);
    SUCCEEDS(ncclGetUniqueId, AT(id));
    ck_assert_int_eq(start_rank(&lonely, id, 0), STATUS_ncclInProgress);
    SUCCEEDS(ncclCommAbort, lonely);
    ck_assert_int_eq(CALL(ncclCommAbort, lonely), STATUS_ncclInvalidArgument);
}

START_TEST(revoking_ends_the_operations_and_refuses_more)
{
    uint64_t ranks[2] = {};
    uint64_t buffer = device_memory(1);

    SUCCEEDS(ncclCommInitAll, AT(ranks), 2);
    SUCCEEDS(ncclAllReduce, buffer, buffer, 1, 0, 0, ranks[0]);
    SUCCEEDS(ncclCommRevoke, ranks[0]);
    SUCCEEDS(cudaDeviceSynchronize, 0);
    ck_assert_int_eq(CALL(ncclAllReduce, buffer, buffer, 1, 0, 0, ranks[0]),
                     STATUS_ncclInvalidUsage);
    SUCCEEDS(ncclCommDestroy, ranks[0]);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_two_devices, nullptr);
    tcase_add_test(tests, one_thread_drives_two_ranks_in_a_group);
    tcase_add_test(tests, a_non_blocking_rank_is_in_progress_until_its_peer_comes);
    tcase_add_test(tests, a_rank_that_waits_for_its_peer_can_be_aborted);
    tcase_add_test(tests, revoking_ends_the_operations_and_refuses_more);
}
