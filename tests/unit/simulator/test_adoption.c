#include "calling.h"

/* Nothing is mapped at these, so touching one would crash. */
static const uint64_t MEMORY = 0x7e0000000000;
static const uint64_t STREAM = 0x1000;
static const uint64_t HANDLE = 0x2000;
static const uint64_t GRAPH = 0x3000;

static void take_over(void)
{
    const struct simulator_resource resources[] = {
        {RESOURCE_DEVICE_MEMORY, MEMORY, .size_bytes = MIB, .device = 1},
        {RESOURCE_STREAM, STREAM, .device = 1},
        {RESOURCE_HANDLE, HANDLE, .device = 1},
        {RESOURCE_GRAPH_EXEC, GRAPH, .device = 1},
    };

    start_two_devices();
    simulator_adopt_thread(1);
    for (size_t index = 0; index < sizeof resources / sizeof *resources; index++)
        simulator_adopt(&resources[index]);
}

START_TEST(clean_up_needs_no_real_device)
{
    int device = 0;

    SUCCEEDS(cudaGetDevice, AT(device));
    ck_assert_int_eq(device, 1);
    SUCCEEDS(cudaMemcpyAsync, MEMORY + 8, AT(device), 4, TO_DEVICE, STREAM);
    SUCCEEDS(cublasSscal_v2, HANDLE, 1, AT(device), MEMORY, 1);
    SUCCEEDS(cudaStreamQuery, 0);
    SUCCEEDS(cudaStreamSynchronize, STREAM);
    SUCCEEDS(cublasDestroy_v2, HANDLE);
    SUCCEEDS(cudaGraphExecDestroy, GRAPH);
    SUCCEEDS(cudaStreamDestroy, STREAM);
    SUCCEEDS(cudaFree, MEMORY);
    SUCCEEDS(cudaFree, device_memory(4));
    ck_assert_ptr_null(simulator_missed_data());
}

START_TEST(what_only_the_real_device_knows_is_missed)
{
    static uint64_t output;
    const struct {
        const char *symbol;
        uint64_t arguments[CALL_MAX_WORDS];
    } calls[] = {
        {"cudaMemcpy", {AT(output), MEMORY, 4, TO_HOST}},
        {"cudaMemGetInfo", {AT(output), AT(output)}},
        {"cublasGetMathMode", {HANDLE, AT(output)}},
        {"cublasIamaxEx", {HANDLE, 1, MEMORY, 0, 1, AT(output)}},
        {"cudaGraphLaunch", {GRAPH, STREAM}},
        {"cudaStreamSynchronize", {STREAM + 16}},
        {"cudaIpcGetMemHandle", {AT(output), MEMORY}},
    };

    call_with(calls[_i].symbol, calls[_i].arguments);
    SUCCEEDS(cudaDeviceSynchronize, 0);
    ck_assert_pstr_eq(simulator_missed_data(), calls[_i].symbol);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, take_over, nullptr);
    tcase_add_test(tests, clean_up_needs_no_real_device);
    tcase_add_loop_test(tests, what_only_the_real_device_knows_is_missed, 0, 7);
}
