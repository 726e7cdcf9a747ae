#include "cuda/arrays.h"

#include "cuda/allocations.h"
#include "state/context.h"

constexpr int MAX_WIDTH = 131072;
constexpr int MAX_HEIGHT = 65536;
constexpr int MAX_DEPTH = 32768;

/* The values of CUarray_format that have plain channels. */
static const struct {
    int type, bits, kind;
} driver_formats[] = {{0x08, 8, 0},  {0x09, 16, 0}, {0x0a, 32, 0}, {0x01, 8, 1},
                      {0x02, 16, 1}, {0x03, 32, 1}, {0x10, 16, 2}, {0x20, 32, 2}};

struct channel_format array_format_from(struct driver_format theirs)
{
    struct channel_format format = {};

    for (size_t index = 0; index < sizeof driver_formats / sizeof *driver_formats; index++)
        for (unsigned channel = 0;
             driver_formats[index].type == theirs.type && channel < least(theirs.channels, 4);
             channel++) {
            format.bits[channel] = driver_formats[index].bits;
            format.kind = driver_formats[index].kind;
        }
    return format;
}

static struct driver_format driver_format_of(const struct channel_format *format)
{
    struct driver_format theirs = {};

    for (size_t index = 0; index < sizeof driver_formats / sizeof *driver_formats; index++)
        if (driver_formats[index].bits == format->bits[0] &&
            driver_formats[index].kind == format->kind)
            theirs.type = driver_formats[index].type;
    while (theirs.channels < 4 && format->bits[theirs.channels])
        theirs.channels++;
    return theirs;
}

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

int model_driver_array_create(struct request *request)
{
    const struct driver_array_2d *flat = argument_pointer(request, 1);
    size_t size = request_parameter(request, 1)->pointee_size;
    bool is_flat = request_function(request) == FN_cuArrayCreate;
    struct driver_array_3d wanted;

    /* The driver's oldest symbols have 32-bit sizes. */
    if (size != (is_flat ? sizeof *flat : sizeof wanted))
        return UNMODELLED;
    if (!flat)
        return INVALID_VALUE;
    wanted = is_flat ? (struct driver_array_3d){{flat->width, flat->height, 0}, flat->format, 0}
                     : *(const struct driver_array_3d *)flat;

    struct channel_format format = array_format_from(wanted.format);

    return wanted.format.channels == 3 || wanted.format.channels > 4
               ? INVALID_VALUE
               : create(request, &format, wanted.extent, wanted.flags);
}

int model_driver_array_info(struct request *request)
{
    const struct array *array = object_find(argument(request, 1), RESOURCE_ARRAY);
    size_t size = request_parameter(request, 0)->pointee_size;

    if (!array)
        return INVALID_HANDLE;

    const struct driver_array_3d deep = {array->extent, driver_format_of(&array->format),
                                         array->flags};
    const struct driver_array_2d flat = {deep.extent.width, deep.extent.height, deep.format};

    if (request_function(request) == FN_cuArrayGetDescriptor)
        return size == sizeof flat ? reply_bytes(request, 0, &flat, size) : UNMODELLED;
    return size == sizeof deep ? reply_bytes(request, 0, &deep, size) : UNMODELLED;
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
