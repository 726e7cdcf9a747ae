/* Launches, which check their shape and run nothing, and the occupancy that shapes are chosen by.
 */
#include "cuda/allocations.h"
#include "cuda/capture.h"
#include "cuda/card.h"
#include "cuda/graph.h"
#include "cuda/kernel.h"
#include "cuda/structs.h"
#include "state/stream.h"

static bool is_cuda_12[CALL_MAX_COPIES];

void simulator_note_runtime(unsigned copy, enum cuda_version version)
{
    is_cuda_12[copy] = version == CUDA_12;
}

static uint64_t volume(struct dimensions size)
{
    return allocation_bytes(size.x, size.y, size.z);
}

static bool is_possible(const struct launch_shape *shape)
{
    return volume(shape->block) && volume(shape->block) <= CARD_BLOCK_THREADS &&
           shape->block.z <= CARD_BLOCK_DEPTH && volume(shape->grid) &&
           shape->grid.x <= CARD_GRID_WIDTH && shape->grid.y <= CARD_GRID_HEIGHT &&
           shape->grid.z <= CARD_GRID_HEIGHT;
}

static int check_shape(const struct request *request, const struct kernel *kernel,
                       const struct launch_shape *shape)
{
    if (!is_possible(shape))
        return !request_is_driver(request) && is_cuda_12[request->call->copy]
                   ? STATUS_cudaErrorInvalidConfiguration
                   : INVALID_VALUE;
    return shape->shared_bytes <= (uint32_t)kernel_max_shared_bytes(kernel) &&
                   volume(shape->block) <= (uint64_t)kernel_max_threads(kernel)
               ? 0
               : INVALID_VALUE;
}

static int resident_blocks(const struct kernel *kernel, const struct launch_shape *shape)
{
    return CARD_PROCESSORS * kernel_occupancy(kernel, volume(shape->block), shape->shared_bytes);
}

static int check_launch(const struct request *request, const struct kernel *kernel,
                        const struct launch_shape *shape)
{
    enum function_id function = request_function(request);
    bool is_cooperative =
        function == FN_cudaLaunchCooperativeKernel || function == FN_cuLaunchCooperativeKernel;
    int device = request->context->device;
    int status = shape ? check_shape(request, kernel, shape) : INVALID_VALUE;

    if (request->stream->object.context != request->context)
        return INVALID_HANDLE;
    if (status)
        return status;
    if (is_cooperative && volume(shape->grid) > (uint64_t)resident_blocks(kernel, shape))
        return STATUS_cudaErrorCooperativeLaunchTooLarge;
    /* A kernel is loaded when first launched. */
    return kernel->loaded_on >> device & 1 || storage_has_room(device) ? 0 : OUT_OF_MEMORY;
}

static int launch(struct request *request, const struct launch_shape *shape)
{
    int status;
    struct kernel *kernel =
        kernel_find_prepared(request, call_role(request->call, ROLE_KERNEL, 0), &status);

    if (!kernel)
        return status;
    status = check_launch(request, kernel, shape);
    if (status)
        return capture_fail(request->stream, status);
    kernel->loaded_on |= 1ULL << request->context->device;
    return stream_launch(request->stream);
}

int model_launch(struct request *request)
{
    struct launch_shape shape;
    uint64_t shared_bytes = argument(request, request_is_driver(request) ? 7 : 4);

    if (request_is_driver(request)) {
        shape.grid =
            (struct dimensions){argument(request, 1), argument(request, 2), argument(request, 3)};
        shape.block =
            (struct dimensions){argument(request, 4), argument(request, 5), argument(request, 6)};
    } else {
        memcpy(&shape.grid, call_bytes(request->call, 1), sizeof shape.grid);
        memcpy(&shape.block, call_bytes(request->call, 2), sizeof shape.block);
    }
    shape.shared_bytes = shared_bytes > UINT32_MAX ? UINT32_MAX : shared_bytes;
    return launch(request, &shape);
}

int model_launch_configured(struct request *request)
{
    return launch(request, argument_pointer(request, 0));
}

int model_kernel_node(struct request *request)
{
    const struct work work = {.size = sizeof work, .node_type = VALUE_cudaGraphNodeTypeKernel};
    const struct kernel_parameters *node = argument_pointer(request, node_first_parameter(request));
    int status = INVALID_VALUE;
    const struct kernel *kernel =
        node ? kernel_find_prepared(request, node->function, &status) : nullptr;

    if (kernel)
        status = check_shape(request, kernel, &node->shape);
    return status ? status : node_place(request, &work);
}

int model_occupancy(struct request *request)
{
    int status;
    const struct kernel *kernel = kernel_find_prepared(request, argument(request, 1), &status);

    if (!kernel)
        return status;
    if (argument_int(request, 2) <= 0)
        return INVALID_VALUE;
    return reply(request, 0, kernel_occupancy(kernel, argument(request, 2), argument(request, 3)));
}

int model_occupancy_shared(struct request *request)
{
    int status;
    const struct kernel *kernel = kernel_find_prepared(request, argument(request, 1), &status);
    int blocks = argument_int(request, 2);
    int bytes;

    if (!kernel)
        return status;
    if (blocks <= 0 || blocks > kernel_occupancy(kernel, argument(request, 3), 0))
        return INVALID_VALUE;
    bytes = CARD_PROCESSOR_SHARED_BYTES / blocks - CARD_BLOCK_SHARED_RESERVED_BYTES;
    return reply(request, 0, least(bytes, kernel_max_shared_bytes(kernel)));
}

int model_occupancy_block_size(struct request *request)
{
    int status;
    const struct kernel *kernel = kernel_find_prepared(request, argument(request, 2), &status);
    int limit = argument_int(request, 5);

    if (!kernel)
        return status;
    /* The program's function from block size to shared memory cannot be called in the monitor. */
    if (argument(request, 3))
        return UNMODELLED;

    uint32_t threads = least(limit > 0 ? limit : CARD_BLOCK_THREADS, kernel_max_threads(kernel));
    struct launch_shape shape = {.block = {threads, 1, 1}, .shared_bytes = argument(request, 4)};

    status = reply(request, 0, resident_blocks(kernel, &shape));
    return status ? status : reply(request, 1, shape.block.x);
}
