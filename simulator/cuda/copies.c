/* The many ways to describe a copy or a fill. Most serve a stream's call and a graph's node. */
#include "cuda/arrays.h"
#include "cuda/graph.h"
#include "cuda/transfer.h"
#include "cuda/variables.h"
#include "state/context.h"

/* The argument at `index` among those that describe the transfer. */
static uint64_t described(const struct request *request, unsigned index)
{
    return argument(request, (request->stream ? 0 : node_first_parameter(request)) + index);
}

static int copy_linear(struct request *request, uint64_t to, uint64_t from, uint64_t size,
                       int direction)
{
    return transfer_submit(request, transfer_copy(linear_region(to), linear_region(from),
                                                  linear_extent(size), direction));
}

static int direction_of(const struct request *request)
{
    switch (request_function(request)) {
    case FN_cuMemcpyHtoD:
    case FN_cuMemcpyHtoDAsync:
        return VALUE_cudaMemcpyHostToDevice;
    case FN_cuMemcpyDtoH:
    case FN_cuMemcpyDtoHAsync:
        return VALUE_cudaMemcpyDeviceToHost;
    case FN_cuMemcpyDtoD:
    case FN_cuMemcpyDtoDAsync:
        return VALUE_cudaMemcpyDeviceToDevice;
    default:
        return request_is_driver(request) ? VALUE_cudaMemcpyDefault : (int)described(request, 3);
    }
}

int model_copy(struct request *request)
{
    return copy_linear(request, described(request, 0), described(request, 1), described(request, 2),
                       direction_of(request));
}

int model_copy_node_1d(struct request *request)
{
    return model_copy(request);
}

int model_copy_peer(struct request *request)
{
    if (!request_is_driver(request) &&
        (!device_exists(argument_int(request, 1)) || !device_exists(argument_int(request, 3))))
        return INVALID_DEVICE;
    return copy_linear(request, argument(request, 0), argument(request, 2), argument(request, 4),
                       VALUE_cudaMemcpyDeviceToDevice);
}

int model_copy_symbol(struct request *request)
{
    bool is_to_symbol = request_parameter(request, 0)->kind == PARAMETER_INPUT;
    const struct block *block = variable_block(argument(request, !is_to_symbol), request->context);
    uint64_t other = argument(request, is_to_symbol);
    uint64_t size = argument(request, 2);
    uint64_t offset = argument(request, 3);
    int direction = argument_int(request, 4);
    int allowed = is_to_symbol ? VALUE_cudaMemcpyHostToDevice : VALUE_cudaMemcpyDeviceToHost;

    if (!block)
        return STATUS_cudaErrorInvalidSymbol;
    if (offset > block->size || size > block->size - offset)
        return INVALID_VALUE;
    if (direction != allowed && direction < VALUE_cudaMemcpyDeviceToDevice)
        return STATUS_cudaErrorInvalidMemcpyDirection;
    if (is_to_symbol)
        return copy_linear(request, block->address + offset, other, size, direction);
    return copy_linear(request, other, block->address + offset, size, direction);
}

/* Reads a pointer and a pitch, or an array and a position, and moves `index` past them. */
static struct region side_2d(const struct request *request, unsigned *index)
{
    unsigned first = *index;

    if (request_parameter(request, first)->resource != RESOURCE_ARRAY) {
        *index += 2;
        return (struct region){argument(request, first), argument(request, first + 1), 0};
    }
    *index += 3;
    return region_from(
        array_region(argument(request, first)),
        (struct extent){argument(request, first + 1), argument(request, first + 2), 0});
}

int model_copy_2d(struct request *request)
{
    unsigned index = 0;
    struct region to = side_2d(request, &index);
    struct region from = side_2d(request, &index);
    struct extent extent = {argument(request, index), argument(request, index + 1), 1};

    return transfer_submit(request,
                           transfer_copy(to, from, extent, argument_int(request, index + 2)));
}

/* An array's rows lie end to end here, so these old calls are linear copies. */
int model_copy_array_1d(struct request *request)
{
    bool is_to_array = request_parameter(request, 0)->resource == RESOURCE_ARRAY;
    unsigned index = !is_to_array;
    uint64_t array = side_2d(request, &index).address;

    return copy_linear(request, is_to_array ? array : argument(request, 0),
                       is_to_array ? argument(request, 3) : array, argument(request, 4),
                       argument_int(request, 5));
}

/* Each side is an address, or an array and an offset. */
int model_copy_driver_array(struct request *request)
{
    uint64_t sides[2];
    unsigned index = 0;

    for (int side = 0; side < 2; side++) {
        bool is_array = request_parameter(request, index)->resource == RESOURCE_ARRAY;

        sides[side] = argument(request, index++);
        if (is_array)
            sides[side] = array_region(sides[side]).address + argument(request, index++);
    }
    return copy_linear(request, sides[0], sides[1], argument(request, index),
                       VALUE_cudaMemcpyDefault);
}

static struct region runtime_side(const struct runtime_copy_side *side)
{
    struct extent position = side->position;

    if (!side->array)
        return region_from(
            (struct region){side->pointer.address, side->pointer.pitch, side->pointer.height},
            position);
    position.width *= array_element_bytes(side->array);
    return region_from(array_region(side->array), position);
}

static int copy_runtime_3d(struct request *request, const struct runtime_copy *copy)
{
    uint64_t array = copy->to.array ? copy->to.array : copy->from.array;
    struct extent extent = copy->extent;

    if (array)
        extent.width *= array_element_bytes(array);
    return transfer_submit(request, transfer_copy(runtime_side(&copy->to),
                                                  runtime_side(&copy->from), extent, copy->kind));
}

static struct region driver_side(struct driver_copy_place place, struct extent position,
                                 uint64_t pitch, uint64_t rows)
{
    struct region region = {place.device, pitch, rows};

    if (place.type == VALUE_CU_MEMORYTYPE_HOST)
        region.address = place.host;
    if (place.type == VALUE_CU_MEMORYTYPE_ARRAY)
        region = array_region(place.array);
    return region_from(region, position);
}

static struct region driver_side_2d(const struct driver_side_2d *side)
{
    return driver_side(side->place, (struct extent){side->x, side->y, 0}, side->pitch, 0);
}

static struct region driver_side_3d(const struct driver_side_3d *side)
{
    return driver_side(side->place, side->position, side->pitch, side->height);
}

int model_copy_driver_2d(struct request *request)
{
    const struct driver_copy_2d *copy = argument_pointer(request, 0);

    if (request_parameter(request, 0)->pointee_size != sizeof *copy)
        return UNMODELLED;
    if (!copy)
        return INVALID_VALUE;
    return transfer_submit(request,
                           transfer_copy(driver_side_2d(&copy->to), driver_side_2d(&copy->from),
                                         (struct extent){copy->width, copy->height, 1},
                                         VALUE_cudaMemcpyDefault));
}

int model_copy_3d(struct request *request)
{
    unsigned index = request->stream ? 0 : node_first_parameter(request);
    const struct driver_copy_3d *copy = argument_pointer(request, index);

    if (!copy)
        return INVALID_VALUE;
    if (!request_is_driver(request))
        return copy_runtime_3d(request, argument_pointer(request, index));
    if (request_parameter(request, index)->pointee_size != sizeof *copy)
        return UNMODELLED;
    return transfer_submit(request,
                           transfer_copy(driver_side_3d(&copy->to), driver_side_3d(&copy->from),
                                         copy->extent, VALUE_cudaMemcpyDefault));
}

int model_copy_node(struct request *request)
{
    return model_copy_3d(request);
}

static unsigned element_size(const struct request *request)
{
    uint64_t traits = call_function(request->call)->traits;

    return traits & TRAIT_ELEMENTS_OF_4_BYTES ? 4 : traits & TRAIT_ELEMENTS_OF_2_BYTES ? 2 : 1;
}

int model_fill(struct request *request)
{
    struct extent extent = linear_extent(call_size_bytes(request->call));

    return transfer_submit(request, transfer_fill(linear_region(argument(request, 0)), extent,
                                                  argument(request, 1), element_size(request)));
}

int model_fill_2d(struct request *request)
{
    struct region to = {argument(request, 0), argument(request, 1), 0};
    struct extent extent = {argument(request, 3) * element_size(request), argument(request, 4), 1};

    return transfer_submit(request,
                           transfer_fill(to, extent, argument(request, 2), element_size(request)));
}

int model_fill_3d(struct request *request)
{
    const struct pitched_pointer *pointer = call_bytes(request->call, 0);
    const struct extent *extent = call_bytes(request->call, 2);
    struct region to = {pointer->address, pointer->pitch, pointer->height};

    return transfer_submit(request, transfer_fill(to, *extent, argument(request, 1), 1));
}

int model_fill_node(struct request *request)
{
    const struct fill_parameters *fill = argument_pointer(request, node_first_parameter(request));
    unsigned size = fill ? fill->element_size : 0;

    if (size != 1 && size != 2 && size != 4)
        return INVALID_VALUE;
    return transfer_submit(request,
                           transfer_fill((struct region){fill->address, fill->pitch, 0},
                                         (struct extent){fill->width * size, fill->height, 1},
                                         fill->value, size));
}
