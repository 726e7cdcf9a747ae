/* What acquires and releases each kind of resource, and what opens and closes a scope. */
#include "fake_call.h"
#include "ledger/ledger.h"
#include "ledger/scopes.h"
#include "unit.h"

constexpr uint64_t HANDLE = 0x7000;
constexpr uint64_t OTHER = 0x9000;
constexpr uint64_t COMMUNICATOR = 0xc000;
constexpr uint64_t STREAM = 0x5000;
constexpr uint64_t ADDRESS = 1 << 20;
constexpr uint64_t BYTES = 4096;

/* An output argument through which the call gave `handle`. */
#define GIVES(handle) ((uintptr_t)&(uint64_t){handle})
#define ENDS_WITH(status, name, ...) note(name, status, (const uint64_t[8]){__VA_ARGS__})
#define CALL(name, ...) ENDS_WITH(0, name, __VA_ARGS__)

static int open_scopes;

static void note(const char *name, int status, const uint64_t *arguments)
{
    struct invocation invocation = FAKE_INVOCATION(name);
    const struct symbol *symbol = invocation.call.symbol;

    ck_assert_msg(symbol, "%s is no symbol", name);
    for (unsigned index = 0; index < symbol->parameter_count; index++)
        invocation.call.words[symbol_parameter(symbol, index)->word] = arguments[index];
    if (symbol_function(symbol)->traits & TRAIT_FOLLOWED)
        scopes_note(&invocation, status);
    ledger_note(&invocation, status, 0);
}

static void count_scope(const struct site *, bool has_ended)
{
    open_scopes += has_ended ? -1 : 1;
}

static const struct {
    const char *acquire, *release;
    unsigned output, released; /* the parameters that hold the handle */
} pairs[] = {
    {"cudaIpcOpenMemHandle", "cudaIpcCloseMemHandle", 0, 0},
    {"cuIpcOpenMemHandle_v2", "cuIpcCloseMemHandle", 0, 0},
    {"cuGreenCtxCreate", "cuGreenCtxDestroy", 0, 0},
    {"cudaGreenCtxCreate", "cudaExecutionCtxDestroy", 0, 0},
    {"cudaExecutionCtxStreamCreate", "cudaStreamDestroy", 0, 0},
    {"ncclCommRegister", "ncclCommDeregister", 3, 1},
    {"ncclCommWindowRegister", "ncclCommWindowDeregister", 3, 1},
    {"ncclCommGrow", "ncclCommDestroy", 4, 0},
    {"cufftXtMalloc", "cufftXtFree", 1, 0},
    {"cudaImportExternalMemory", "cudaDestroyExternalMemory", 0, 0},
    {"cuImportExternalSemaphore", "cuDestroyExternalSemaphore", 0, 0},
    {"cudaExternalMemoryGetMappedBuffer", "cudaFree", 0, 0},
    {"cuExternalMemoryGetMappedMipmappedArray", "cuMipmappedArrayDestroy", 0, 0},
    {"cudaGraphicsGLRegisterBuffer", "cudaGraphicsUnregisterResource", 0, 0},
};

START_TEST(a_resource_is_a_leak_until_its_own_handle_is_released)
{
    uint64_t acquiring[8] = {}, releasing[8] = {}, handle = HANDLE;

    acquiring[pairs[_i].output] = (uintptr_t)&handle;
    note(pairs[_i].acquire, 0, acquiring);
    releasing[pairs[_i].released] = OTHER;
    note(pairs[_i].release, 0, releasing);
    ck_assert_uint_eq(ledger_leak_count(), 1);
    releasing[pairs[_i].released] = HANDLE;
    note(pairs[_i].release, 0, releasing);
    ck_assert_uint_eq(ledger_leak_count(), 0);
}

static void create(uint64_t handle, int location_type, int device)
{
    CALL("cuMemCreate", GIVES(handle), BYTES, (uintptr_t)(int[8]){1, 0, location_type, device});
}

START_TEST(physical_memory_lasts_until_its_handles_and_mappings_are_gone)
{
    create(HANDLE, 1, 1);
    CALL("cuMemMap", ADDRESS, BYTES, 0, HANDLE);
    CALL("cuMemMap", ADDRESS + BYTES, BYTES, 0, HANDLE);
    CALL("cuMemRelease", HANDLE);
    ck_assert_uint_eq(ledger_device_bytes(1), BYTES);
    CALL("cuMemRetainAllocationHandle", GIVES(HANDLE), ADDRESS);
    CALL("cuMemUnmap", ADDRESS, 2 * BYTES);
    ck_assert_uint_eq(ledger_device_bytes(1), BYTES);
    ck_assert_uint_eq(ledger_leak_count(), 1);
    CALL("cuMemRelease", HANDLE);
    ck_assert_uint_eq(ledger_device_bytes(1), 0);
}

START_TEST(physical_memory_of_the_host_takes_none_of_the_device)
{
    create(HANDLE, 3, 0);
    ck_assert_uint_eq(ledger_device_bytes(0), 0);
    ck_assert_uint_eq(ledger_leak_count(), 1);
}

START_TEST(a_capture_into_a_given_graph_makes_no_other)
{
    CALL("cudaGraphCreate", GIVES(HANDLE));
    CALL("cudaStreamBeginCaptureToGraph", STREAM, HANDLE);
    CALL("cudaStreamEndCapture", STREAM, GIVES(HANDLE));
    ck_assert_uint_eq(ledger_leak_count(), 1);
    CALL("cudaStreamBeginCapture", STREAM);
    CALL("cudaStreamEndCapture", STREAM, GIVES(OTHER));
    ck_assert_uint_eq(ledger_leak_count(), 2);
}

START_TEST(stream_ordered_memory_survives_a_reset)
{
    CALL("cudaMallocAsync", GIVES(HANDLE), BYTES);
    CALL("cudaMalloc", GIVES(OTHER), 1);
    CALL("cuDevicePrimaryCtxReset_v2", 1);
    ck_assert_uint_eq(ledger_device_bytes(0), BYTES + 1);
    CALL("cudaDeviceReset", 0);
    ck_assert_uint_eq(ledger_device_bytes(0), BYTES);
}

START_TEST(the_last_release_of_a_primary_context_takes_its_memory)
{
    CALL("cuDevicePrimaryCtxRetain", GIVES(HANDLE), 0);
    CALL("cuMemAlloc_v2", GIVES(ADDRESS), BYTES);
    CALL("cuDevicePrimaryCtxRetain", GIVES(HANDLE), 0);
    CALL("cuDevicePrimaryCtxRetain", GIVES(OTHER), 1);
    CALL("cuDevicePrimaryCtxRelease_v2", 0);
    ck_assert_uint_eq(ledger_leak_count(), 3);
    CALL("cuDevicePrimaryCtxRelease_v2", 0);
    ck_assert_uint_eq(ledger_leak_count(), 1);
    ck_assert(ledger_find(RESOURCE_PRIMARY_CONTEXT, 1, nullptr));
}

START_TEST(the_runtime_keeps_a_primary_context_alive)
{
    CALL("cuDevicePrimaryCtxRetain", GIVES(HANDLE), 0);
    CALL("cudaMalloc", GIVES(ADDRESS), BYTES);
    CALL("cuDevicePrimaryCtxRelease_v2", 0);
    ck_assert_uint_eq(ledger_device_bytes(0), BYTES);
}

START_TEST(a_failed_release_answers_for_one_reference)
{
    CALL("cuDevicePrimaryCtxRetain", GIVES(HANDLE), 0);
    CALL("cuDevicePrimaryCtxRetain", GIVES(HANDLE), 0);
    ENDS_WITH(STATUS_CUDA_ERROR_INVALID_DEVICE, "cuDevicePrimaryCtxRelease_v2", 0);
    ck_assert_uint_eq(ledger_leak_count(), 1);
    CALL("cuDevicePrimaryCtxRelease_v2", 0);
    ck_assert_uint_eq(ledger_leak_count(), 0);
}

START_TEST(registrations_end_with_their_communicator_even_if_that_fails)
{
    CALL("ncclCommInitRank", GIVES(COMMUNICATOR));
    CALL("ncclCommRegister", COMMUNICATOR, 0, 0, GIVES(HANDLE));
    CALL("ncclCommWindowRegister", COMMUNICATOR, 0, 0, GIVES(HANDLE));
    CALL("ncclCommRegister", OTHER, 0, 0, GIVES(OTHER));
    ENDS_WITH(_i, "ncclCommAbort", COMMUNICATOR);
    ck_assert_uint_eq(ledger_leak_count(), 1);
}

START_TEST(references_to_a_user_object_are_released_or_moved_to_a_graph)
{
    CALL("cudaUserObjectCreate", GIVES(HANDLE), 0, 0, 2);
    CALL("cudaUserObjectRetain", HANDLE, 3);
    CALL("cudaUserObjectRelease", HANDLE, 4);
    CALL("cudaGraphRetainUserObject", OTHER, HANDLE, 1, 0);
    ck_assert_uint_eq(ledger_leak_count(), 1);
    CALL("cudaGraphRetainUserObject", OTHER, HANDLE, 1, 1);
    ck_assert_uint_eq(ledger_leak_count(), 0);
}

START_TEST(a_pushed_context_is_open_until_it_leaves_the_stack)
{
    scopes_observe(count_scope);
    CALL("cuCtxPushCurrent_v2", HANDLE);
    CALL("cuCtxCreate_v2", GIVES(OTHER));
    CALL("cuCtxPopCurrent_v2", 0);
    ck_assert_int_eq(open_scopes, 1);
    CALL("cuCtxPushCurrent_v2", OTHER);
    CALL("cuCtxDestroy_v2", OTHER);
    ENDS_WITH(STATUS_CUDA_ERROR_INVALID_VALUE, "cuCtxPushCurrent_v2", OTHER);
    ck_assert_int_eq(open_scopes, 1);
    CALL("cuCtxSetCurrent", 0);
    CALL("cuCtxPopCurrent_v2", 0);
    ck_assert_int_eq(open_scopes, 0);
}

START_TEST(the_count_of_open_captures_and_groups_never_goes_below_zero)
{
    scopes_observe(count_scope);
    ENDS_WITH(STATUS_cudaErrorInvalidValue, "cudaStreamBeginCapture", STREAM);
    ENDS_WITH(STATUS_cudaErrorIllegalState, "cudaStreamEndCapture", STREAM);
    ENDS_WITH(STATUS_ncclInvalidUsage, "ncclGroupEnd", 0);
    ck_assert(open_scopes == 0 && !scopes_are_open());
    CALL("cudaStreamBeginRecaptureToGraph", STREAM);
    ck_assert(open_scopes == 1 && scopes_are_open());
    CALL("cudaStreamEndCapture", STREAM);
    ENDS_WITH(STATUS_cudaErrorIllegalState, "cudaStreamEndCapture", STREAM);
    ck_assert(open_scopes == 0 && !scopes_are_open());
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_resource_is_a_leak_until_its_own_handle_is_released, 0,
                        sizeof pairs / sizeof *pairs);
    tcase_add_test(tests, physical_memory_lasts_until_its_handles_and_mappings_are_gone);
    tcase_add_test(tests, physical_memory_of_the_host_takes_none_of_the_device);
    tcase_add_test(tests, a_capture_into_a_given_graph_makes_no_other);
    tcase_add_test(tests, stream_ordered_memory_survives_a_reset);
    tcase_add_test(tests, the_last_release_of_a_primary_context_takes_its_memory);
    tcase_add_test(tests, the_runtime_keeps_a_primary_context_alive);
    tcase_add_test(tests, a_failed_release_answers_for_one_reference);
    tcase_add_loop_test(tests, registrations_end_with_their_communicator_even_if_that_fails, 0, 2);
    tcase_add_test(tests, references_to_a_user_object_are_released_or_moved_to_a_graph);
    tcase_add_test(tests, a_pushed_context_is_open_until_it_leaves_the_stack);
    tcase_add_test(tests, the_count_of_open_captures_and_groups_never_goes_below_zero);
}
