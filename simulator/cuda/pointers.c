/* Questions about an address. */
#include "cuda/structs.h"
#include "state/adoption.h"
#include "state/blocks.h"
#include "state/context.h"

static bool is_pinned(const struct block *block)
{
    return block->kind == MEMORY_PINNED || block->kind == MEMORY_REGISTERED;
}

int model_pointer_attributes(struct request *request)
{
    constexpr int NO_DEVICE = -2;
    uint64_t address = argument(request, 1);
    const struct block *block = block_find(address);
    struct pointer_attributes answer = {VALUE_cudaMemoryTypeUnregistered, NO_DEVICE, 0, address};

    if (block) {
        int type = block->storage ? VALUE_cudaMemoryTypeDevice : VALUE_cudaMemoryTypeManaged;

        answer = (struct pointer_attributes){is_pinned(block) ? VALUE_cudaMemoryTypeHost : type,
                                             block->device, address, block->storage ? 0 : address};
    } else {
        adoption_miss();
    }
    if (argument(request, 0))
        memset(argument_pointer(request, 0), 0, request_parameter(request, 0)->pointee_size);
    return reply_bytes(request, 0, &answer, sizeof answer);
}

struct sized_value {
    uint64_t value;
    size_t size; /* 0 for an attribute that is not modelled */
};

static struct sized_value attribute_of(const struct block *block, uint64_t address, int attribute)
{
    switch (attribute) {
    case VALUE_CU_POINTER_ATTRIBUTE_CONTEXT:
        return (struct sized_value){block->context ? block->context->object.handle : 0, 8};
    case VALUE_CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        return (struct sized_value){
            is_pinned(block) ? VALUE_CU_MEMORYTYPE_HOST : VALUE_CU_MEMORYTYPE_DEVICE, 4};
    case VALUE_CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
        return (struct sized_value){address, 8};
    case VALUE_CU_POINTER_ATTRIBUTE_HOST_POINTER:
        return (struct sized_value){block->storage ? 0 : address, 8};
    case VALUE_CU_POINTER_ATTRIBUTE_BUFFER_ID:
        return (struct sized_value){block->id, 8};
    case VALUE_CU_POINTER_ATTRIBUTE_IS_MANAGED:
        return (struct sized_value){block->kind == MEMORY_MANAGED, 4};
    case VALUE_CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        return (struct sized_value){block->device, 4};
    case VALUE_CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
        return (struct sized_value){block->address, 8};
    case VALUE_CU_POINTER_ATTRIBUTE_RANGE_SIZE:
        return (struct sized_value){block->size, 8};
    case VALUE_CU_POINTER_ATTRIBUTE_MAPPED:
        return (struct sized_value){1, 4};
    case VALUE_CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
        return (struct sized_value){block->kind == MEMORY_DEVICE ? block->owner : 0, 8};
    default:
        return (struct sized_value){};
    }
}

int model_pointer_attribute(struct request *request)
{
    const struct block *block = block_find(argument(request, 2));
    int attribute = argument_int(request, 1);
    struct sized_value answer;

    if (!block || (block->storage && attribute == VALUE_CU_POINTER_ATTRIBUTE_HOST_POINTER))
        return INVALID_VALUE;
    answer = attribute_of(block, argument(request, 2), attribute);
    return answer.size ? reply_bytes(request, 0, &answer.value, answer.size) : UNMODELLED;
}

/* Unlike the call for one attribute, this gives zeros for an unknown address. */
int model_pointer_attribute_list(struct request *request)
{
    static const struct block unknown;
    const int *attributes = argument_pointer(request, 1);
    void *const *outputs = argument_pointer(request, 2);
    uint64_t address = argument(request, 3);
    const struct block *block = block_find(address);

    if (!attributes || !outputs)
        return INVALID_VALUE;
    if (!block)
        adoption_miss();
    for (uint64_t index = 0; index < argument(request, 0); index++) {
        struct sized_value answer =
            attribute_of(block ? block : &unknown, address, attributes[index]);

        if (!answer.size)
            return UNMODELLED;
        if (!block)
            answer.value = 0;
        memcpy(outputs[index], &answer.value, answer.size);
    }
    return 0;
}

int model_address_range(struct request *request)
{
    const struct block *block = block_find(argument(request, 2));

    if (!block)
        return STATUS_CUDA_ERROR_NOT_FOUND;
    reply_if_asked(request, 0, block->address);
    reply_if_asked(request, 1, block->size);
    return 0;
}
