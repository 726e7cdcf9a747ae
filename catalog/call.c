#include "call.h"

#include "catalog_layouts.h"

uint64_t call_role(const struct call *call, enum role role, uint64_t absent)
{
    int index = symbol_find_role(call->symbol, role);

    return index < 0 ? absent : call_integer(call, index);
}

static size_t stored_size(const struct call *call, unsigned index)
{
    size_t size = symbol_parameter(call->symbol, index)->pointee_size;

    return size < sizeof(uint64_t) ? size : sizeof(uint64_t);
}

void call_store(const struct call *call, unsigned index, uint64_t value)
{
    void *output = call_pointer(call, index);

    if (output)
        memcpy(output, &value, stored_size(call, index));
}

uint64_t call_load(const struct call *call, unsigned index)
{
    const void *output = call_pointer(call, index);
    uint64_t value = 0;

    if (output)
        memcpy(&value, output, stored_size(call, index));
    return value;
}

uint64_t call_handle(const struct call *call, unsigned index)
{
    bool is_indirect = symbol_parameter(call->symbol, index)->pointee_size > 0;

    return is_indirect ? call_load(call, index) : call_integer(call, index);
}

unsigned nccl_datatype_bytes(uint64_t datatype)
{
    switch (datatype) {
    case VALUE_ncclFloat16:
    case VALUE_ncclBfloat16:
        return 2;
    case VALUE_ncclInt32:
    case VALUE_ncclUint32:
    case VALUE_ncclFloat32:
        return 4;
    case VALUE_ncclInt64:
    case VALUE_ncclUint64:
    case VALUE_ncclFloat64:
        return 8;
    default:
        return 1;
    }
}

static uint64_t saturating_product(uint64_t left, uint64_t right)
{
    uint64_t product;

    return __builtin_mul_overflow(left, right, &product) ? UINT64_MAX : product;
}

static uint64_t size_factor(const struct call *call, unsigned index)
{
    const uint64_t *extent = call_bytes(call, index);

    switch (symbol_parameter(call->symbol, index)->role) {
    case ROLE_SIZE:
        return call_integer(call, index);
    case ROLE_EXTENT:
        return saturating_product(saturating_product(extent[0], extent[1]), extent[2]);
    case ROLE_DATATYPE:
        return nccl_datatype_bytes(call_integer(call, index));
    default:
        return 1;
    }
}

uint64_t call_size_bytes(const struct call *call)
{
    uint64_t traits = call_function(call)->traits;
    uint64_t bytes = traits & TRAIT_ELEMENTS_OF_4_BYTES ? 4 : 1;

    if (!(traits & TRAIT_SIZED))
        return 0;
    if (traits & TRAIT_ELEMENTS_OF_2_BYTES)
        bytes = 2;
    for (unsigned index = 0; index < call->symbol->parameter_count; index++)
        bytes = saturating_product(bytes, size_factor(call, index));
    return bytes;
}

bool call_stream(const struct call *call, uint64_t *stream)
{
    constexpr int STREAM_PER_THREAD = 2;
    int index = symbol_find_resource(call->symbol, RESOURCE_STREAM);
    const char *config = (const char *)(uintptr_t)call_role(call, ROLE_LAUNCH_CONFIG, 0);
    /* NOLINTBEGIN(bugprone-branch-clone): the two structs only happen to agree. */
    size_t offset = call_function(call)->library == LIBRARY_RUNTIME
                        ? OFFSET_cudaLaunchConfig_st_stream(CUDA_13)
                        : OFFSET_CUlaunchConfig_st_hStream(CUDA_13);
    /* NOLINTEND(bugprone-branch-clone) */

    if (index < 0 && !config)
        return false;
    memcpy(stream, index >= 0 ? call_bytes(call, index) : config + offset, sizeof *stream);
    if (*stream == 0 && strstr(catalog_text(call->symbol->name), "_ptsz"))
        *stream = STREAM_PER_THREAD;
    return true;
}
