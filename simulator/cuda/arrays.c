#include "cuda/arrays.h"

#include "cuda/allocations.h"
#include "state/context.h"

constexpr int MAX_WIDTH = 131072;
constexpr int MAX_HEIGHT = 65536;
constexpr int MAX_DEPTH = 32768;

struct array {
    struct object object;
    struct block *block;
    struct channel_format format;
    struct extent extent; /* in elements; 0 for a dimension that it lacks */
    unsigned flags;
};

static uint64_t element_bytes(const struct channel_format *format)
{
    return (uint64_t)(format->bits[0] + format->bits[1] + format->bits[2] + format->bits[3]) / 8;
}

static uint64_t at_least_one(uint64_t count)
{
    return count ? count : 1;
}

struct region array_region(uint64_t handle)
{
    const struct array *array = object_find(handle, RESOURCE_ARRAY);

    if (!array || !array->block)
        return (struct region){};
    return (struct region){array->block->address,
                           array->extent.width * element_bytes(&array->format),
                           at_least_one(array->extent.height)};
}

uint64_t array_element_bytes(uint64_t handle)
{
    const struct array *array = object_find(handle, RESOURCE_ARRAY);

    return at_least_one(array ? element_bytes(&array->format) : 0);
}

static void dispose(void *object)
{
    block_destroy(((struct array *)object)->block);
}

static int create(struct request *request, const struct channel_format *format,
                  struct extent extent, unsigned flags)
{
    uint64_t row = allocation_bytes(extent.width, format ? element_bytes(format) : 0, 1);
    uint64_t size = allocation_bytes(row, at_least_one(extent.height), at_least_one(extent.depth));
    struct block *block;
    struct array *array;

    if (!argument(request, 0) || !format || !size || extent.width > MAX_WIDTH ||
        extent.height > MAX_HEIGHT || extent.depth > MAX_DEPTH)
        return INVALID_VALUE;
    block = block_allocate(size, MEMORY_DEVICE, request->context->device, nullptr);
    if (!block)
        return OUT_OF_MEMORY;
    block->is_held = true;
    array = object_create(RESOURCE_ARRAY, sizeof *array, request->context);
    array->object.dispose = dispose;
    *array = (struct array){array->object, block, *format, extent, flags};
    return reply(request, 0, array->object.handle);
}

int model_array_create(struct request *request)
{
    const struct extent flat = {argument(request, 2), argument(request, 3), 0};
    bool is_flat = request_function(request) == FN_cudaMallocArray;

    return create(request, argument_pointer(request, 1),
                  is_flat ? flat : *(const struct extent *)call_bytes(request->call, 2),
                  argument(request, argument_count(request) - 1));
}

int model_array_info(struct request *request)
{
    const struct array *array =
        object_find(argument(request, argument_count(request) - 1), RESOURCE_ARRAY);

    if (!array)
        return INVALID_HANDLE;
    reply_bytes(request, 0, &array->format, sizeof array->format);
    if (request_function(request) == FN_cudaArrayGetInfo) {
        reply_bytes(request, 1, &array->extent, sizeof array->extent);
        reply_if_asked(request, 2, array->flags);
    }
    return 0;
}

int model_texture_create(struct request *request)
{
    const struct object *texture;

    if (!argument(request, 0) || !argument(request, 1))
        return INVALID_VALUE;
    texture =
        object_create(call_function(request->call)->acquires, sizeof *texture, request->context);
    return reply(request, 0, texture->handle);
}

int model_tensor_map(struct request *request)
{
    if (!argument(request, 0) || block_classify(argument(request, 3), 1) <= MEMORY_PAGEABLE)
        return INVALID_VALUE;
    memset(argument_pointer(request, 0), 0, request_parameter(request, 0)->pointee_size);
    return 0;
}

int model_destroy_unless_null(struct request *request)
{
    uint64_t handle = argument(request, 0);

    if (handle && !object_destroy_handle(handle, call_function(request->call)->releases))
        return INVALID_VALUE;
    return 0;
}
