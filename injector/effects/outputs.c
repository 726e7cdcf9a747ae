#include "effects/outputs.h"

#include "catalog_layouts.h"

constexpr int POISON_BYTE = 0xdb;

void outputs_leave_failed(const struct call *call)
{
    if (call_function(call)->traits & TRAIT_NULLS_OUTPUT)
        call_store(call, symbol_find_role(call->symbol, ROLE_ACQUIRED), 0);
}

static void fill(void *output, size_t size)
{
    if (output)
        memset(output, POISON_BYTE, size);
}

static bool copies_to_host(const struct call *call)
{
    switch (call->symbol->function) {
    case FN_cudaMemcpy:
    case FN_cudaMemcpyAsync:
        return call_integer(call, 3) == VALUE_cudaMemcpyDeviceToHost;
    case FN_cuMemcpyDtoH:
    case FN_cuMemcpyDtoHAsync:
        return true;
    default:
        return false;
    }
}

void outputs_poison(const struct call *call)
{
    bool is_query = call_function(call)->traits & TRAIT_QUERY;

    if (copies_to_host(call))
        fill(call_pointer(call, 0), call_size_bytes(call));
    for (unsigned index = 0; index < call->symbol->parameter_count; index++) {
        const struct parameter *parameter = symbol_parameter(call->symbol, index);

        if (parameter->kind == PARAMETER_OUTPUT && (is_query || parameter->role == ROLE_ACQUIRED))
            fill(call_pointer(call, index), parameter->pointee_size);
    }
}
