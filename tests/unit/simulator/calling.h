/* Calls the simulated device as the injector would, with no vendor library. */
#pragma once

#include "simulator.h"
#include "unit.h"

/* Each argument is one word. Returns the status. */
#define CALL(symbol, ...) call_with(#symbol, (const uint64_t[CALL_MAX_WORDS]){__VA_ARGS__})
#define AT(variable) ((uintptr_t)(&(variable)))
#define SUCCEEDS(symbol, ...) ck_assert_int_eq(CALL(symbol, __VA_ARGS__), 0)

constexpr int TO_DEVICE = 1;
constexpr int TO_HOST = 2;
constexpr int MIB = 1 << 20;

static inline struct call call_of(const struct symbol *symbol, const uint64_t *arguments)
{
    struct call call = {.symbol = symbol};

    for (unsigned index = 0; index < symbol->parameter_count; index++)
        call.words[symbol_parameter(symbol, index)->word] = arguments[index];
    return call;
}

static inline int call_with(const char *name, const uint64_t *arguments)
{
    const struct symbol *symbol = catalog_find_symbol(name, CUDA_13);
    struct call call;
    uint64_t result = 0;

    ck_assert_ptr_nonnull(symbol);
    call = call_of(symbol, arguments);
    simulator_call(&call, &result);
    return (int)result;
}

static inline void start_two_devices(void)
{
    simulator_start(2, true);
}

static inline uint64_t device_memory(uint64_t size)
{
    uint64_t address = 0;

    SUCCEEDS(cudaMalloc, AT(address), size);
    return address;
}

static inline int read_int(uint64_t address)
{
    int value = -1;

    SUCCEEDS(cudaMemcpy, AT(value), address, sizeof value, TO_HOST);
    return value;
}
