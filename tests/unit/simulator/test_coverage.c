#include "calling.h"
#include "catalog_layouts.h"
#include "state/context.h"

#include <stdlib.h>

static const uint16_t in_use[] = {
#define IN_USE(function) FN_##function,
#include "functions_in_use.def"
#undef IN_USE
};

static enum simulator_answer answer_to(const struct symbol *symbol, const uint64_t *arguments,
                                       uint64_t *result)
{
    struct call call = call_of(symbol, arguments);

    return simulator_call(&call, result);
}

/* The symbol that today's headers choose: the driver's oldest ones have 32-bit addresses. */
static const struct symbol *newest_symbol(unsigned function)
{
    const struct symbol *newest = nullptr;

    for (const struct symbol *each = catalog_symbols; each < catalog_symbols + SYMBOL_COUNT; each++)
        if (each->function == function)
            newest = each;
    return newest;
}

START_TEST(every_function_in_use_is_modelled)
{
    const uint64_t zeros[CALL_MAX_WORDS] = {};
    uint64_t result;

    for (size_t index = 0; index < sizeof in_use / sizeof *in_use; index++) {
        SUCCEEDS(cudaSetDevice, 0);
        ck_assert_msg(answer_to(newest_symbol(in_use[index]), zeros, &result) !=
                          SIMULATOR_UNMODELLED,
                      "%s", function_name(&catalog_functions[in_use[index]]));
    }
}

START_TEST(an_unmodelled_function_fails_as_not_supported)
{
    const uint64_t zeros[CALL_MAX_WORDS] = {};
    uint64_t result;

    ck_assert_int_eq(answer_to(newest_symbol(FN_cudaIpcGetMemHandle), zeros, &result),
                     SIMULATOR_UNMODELLED);
    ck_assert_int_eq(result, STATUS_cudaErrorNotSupported);
    ck_assert_int_eq(CALL(cudaGetLastError, 0), STATUS_cudaErrorNotSupported);
}

START_TEST(a_count_that_no_role_explains_is_never_left_unwritten)
{
    uint64_t handle = 0;
    int pivots[1];

    SUCCEEDS(cusolverSpCreate, AT(handle));
    ck_assert_int_eq(CALL(cusolverSpXcsrsymrcmHost, handle, 1, 1, 0, 0, 0, AT(pivots)),
                     STATUS_CUSOLVER_STATUS_NOT_SUPPORTED);
}

START_TEST(cudnn_finds_one_engine_and_admits_what_it_does_not_know)
{
    uint64_t descriptor = 0;
    int64_t count = 0;

    SUCCEEDS(cudnnBackendCreateDescriptor, 0, AT(descriptor));
    SUCCEEDS(cudnnBackendFinalize, descriptor);
    SUCCEEDS(cudnnBackendGetAttribute, descriptor, VALUE_CUDNN_ATTR_ENGINEHEUR_RESULTS, 0, 0,
             AT(count));
    ck_assert_int_eq(count, 1);
    ck_assert_int_eq(CALL(cudnnBackendGetAttribute, descriptor, VALUE_CUDNN_ATTR_TENSOR_STRIDES),
                     STATUS_CUDNN_STATUS_NOT_SUPPORTED);
    SUCCEEDS(cudnnBackendDestroyDescriptor, descriptor);
    ck_assert_int_eq(CALL(cudnnBackendFinalize, descriptor), STATUS_CUDNN_STATUS_BAD_PARAM);
}

static bool calls_back(const struct symbol *symbol)
{
    const char *name = catalog_text(symbol->name);

    return strstr(name, "Callback") || strstr(name, "HostFunc") || strstr(name, "HostNode");
}

/* Handles of every kind, some live and some not, and small numbers. */
static uint64_t any_value(const uint64_t *handles, size_t count, const struct parameter *parameter)
{
    static const uint64_t numbers[] = {0, 0, 1, 1, 2, 4, 32, 256};
    static uint64_t scratch[CALL_MAX_WORDS][2048];
    uint64_t *own = scratch[parameter->word];

    if (parameter->kind == PARAMETER_INPUT || parameter->kind == PARAMETER_OUTPUT)
        return random() % 8 ? (uintptr_t)memset(own, 0, sizeof *scratch) : 0;
    if (parameter->resource || strstr(catalog_text(parameter->type), "Node"))
        return handles[random() % count];
    return numbers[random() % 8];
}

START_TEST(no_call_crashes_on_wrong_handles_and_null_pointers)
{
    uint64_t handles[12] = {0, 0xdead0000};
    unsigned answered = 0;

    srandom(_i);
    SUCCEEDS(cudaStreamCreate, AT(handles[2]));
    SUCCEEDS(cudaEventCreate, AT(handles[3]));
    SUCCEEDS(cudaGraphCreate, AT(handles[4]));
    SUCCEEDS(cudaGraphAddEmptyNode, AT(handles[5]), handles[4]);
    SUCCEEDS(cudaGraphInstantiate, AT(handles[6]), handles[4]);
    SUCCEEDS(cublasCreate_v2, AT(handles[7]));
    SUCCEEDS(ncclCommInitAll, AT(handles[8]), 1);
    SUCCEEDS(cuCtxGetCurrent, AT(handles[9]));
    SUCCEEDS(cudaDeviceGetDefaultMemPool, AT(handles[10]));
    handles[11] = device_memory(MIB);
    for (int round = 0; round < 20000; round++) {
        const struct symbol *symbol = &catalog_symbols[random() % SYMBOL_COUNT];
        uint64_t arguments[CALL_MAX_WORDS] = {};
        uint64_t result;

        if (calls_back(symbol) || strstr(catalog_text(symbol->name), "Vector") ||
            strstr(catalog_text(symbol->name), "etMatrix"))
            continue;
        for (unsigned index = 0; index < symbol->parameter_count; index++)
            arguments[index] = any_value(handles, 12, symbol_parameter(symbol, index));
        answered += answer_to(symbol, arguments, &result) == SIMULATOR_ANSWERED && !result;
        /* A bad matrix loses the context, and later calls would not reach their models. */
        for (int device = 0; device < 2; device++)
            context_primary(device)->failure = 0;
    }
    ck_assert_uint_gt(answered, 500);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_two_devices, nullptr);
    tcase_add_test(tests, every_function_in_use_is_modelled);
    tcase_add_test(tests, an_unmodelled_function_fails_as_not_supported);
    tcase_add_test(tests, a_count_that_no_role_explains_is_never_left_unwritten);
    tcase_add_test(tests, cudnn_finds_one_engine_and_admits_what_it_does_not_know);
    tcase_add_loop_test(tests, no_call_crashes_on_wrong_handles_and_null_pointers, 0, 4);
}
