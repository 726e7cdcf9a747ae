/* The ways to describe a launch, and its checks. */
#include "cuda/allocations.h"
#include "cuda/capture.h"
#include "cuda/card.h"
#include "cuda/execution.h"
#include "cuda/graph.h"
#include "state/monitor.h"
#include "state/stream.h"

constexpr int ATTRIBUTE_COOPERATIVE = 2;
constexpr int LEGACY_PARAMETER_BYTES = 4096;

/* The keys of a launch's `extra`. */
enum { EXTRA_BUFFER = 1, EXTRA_BUFFER_SIZE };

struct launch {
    struct launch_shape shape;
    void *const *arguments; /* a pointer to each, */
    void *const *extra;     /* or else all of them in one buffer */
    bool is_cooperative;
};

struct legacy_launch {
    struct launch_shape shape;
    size_t size;
    unsigned char parameters[LEGACY_PARAMETER_BYTES];
};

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
                        const struct launch *launch)
{
    int device = request->context->device;
    int status = check_shape(request, kernel, &launch->shape);

    if (request->stream->object.context != request->context)
        return INVALID_HANDLE;
    if (status)
        return status;
    if (launch->is_cooperative &&
        volume(launch->shape.grid) > (uint64_t)resident_blocks(kernel, &launch->shape))
        return STATUS_cudaErrorCooperativeLaunchTooLarge;
    /* A kernel is loaded when first launched. */
    return kernel->loaded_on >> device & 1 || storage_has_room(device) ? 0 : OUT_OF_MEMORY;
}

static bool copy_arguments(unsigned char *to, const struct ptx_kernel *code,
                           const struct launch *launch)
{
    const void *buffer = nullptr;
    const size_t *size = nullptr;

    for (uint32_t index = 0; launch->arguments && index < code->parameter_count; index++) {
        if (!launch->arguments[index])
            return false;
        memcpy(to + code->parameters[index].offset, launch->arguments[index],
               code->parameters[index].size);
    }
    if (launch->arguments || !code->parameter_count)
        return true;
    for (void *const *item = launch->extra; item && *item; item += 2) {
        buffer = *item == (void *)EXTRA_BUFFER ? item[1] : buffer;
        size = *item == (void *)EXTRA_BUFFER_SIZE ? item[1] : size;
    }
    return buffer && size && memcpy(to, buffer, least(*size, code->parameter_bytes));
}

/* Gives the launch to the call's stream, or to a node if the call is a graph's. */
static int submit(struct request *request, const struct kernel *kernel, const struct launch *launch)
{
    struct kernel_work *work =
        execution_create(kernel, request->context, launch->shape, launch->is_cooperative);
    int status;

    if (kernel->code && !copy_arguments(work->parameters, kernel->code, launch))
        status = INVALID_VALUE;
    else if (request->stream)
        status = stream_launch(request->stream, &work->work);
    else
        status = node_place(request, &work->work);
    free(work);
    return status;
}

static int start(struct request *request, uint64_t handle, const struct launch *launch)
{
    int status;
    struct kernel *kernel = kernel_find_prepared(request, handle, &status);

    if (!kernel)
        return status;
    status = check_launch(request, kernel, launch);
    if (status)
        return capture_fail(request->stream, status);
    kernel->loaded_on |= 1ULL << request->context->device;
    return submit(request, kernel, launch);
}

int model_launch(struct request *request)
{
    enum function_id function = request_function(request);
    bool is_driver = request_is_driver(request);
    struct launch launch = {.shape.shared_bytes =
                                least(argument(request, is_driver ? 7 : 4), UINT32_MAX),
                            .arguments = argument_pointer(request, is_driver ? 9 : 3),
                            .extra = argument_pointer(request, 10),
                            .is_cooperative = function == FN_cudaLaunchCooperativeKernel ||
                                              function == FN_cuLaunchCooperativeKernel};

    if (is_driver) {
        launch.shape.grid =
            (struct dimensions){argument(request, 1), argument(request, 2), argument(request, 3)};
        launch.shape.block =
            (struct dimensions){argument(request, 4), argument(request, 5), argument(request, 6)};
    } else {
        memcpy(&launch.shape.grid, call_bytes(request->call, 1), sizeof launch.shape.grid);
        memcpy(&launch.shape.block, call_bytes(request->call, 2), sizeof launch.shape.block);
    }
    return start(request, argument(request, 0), &launch);
}

int model_launch_configured(struct request *request)
{
    const struct launch_config *config = argument_pointer(request, 0);

    if (!config)
        return capture_fail(request->stream, INVALID_VALUE);

    struct launch launch = {config->shape, argument_pointer(request, 2),
                            argument_pointer(request, 3), false};

    for (uint32_t index = 0; config->attributes && index < config->attribute_count; index++)
        if (config->attributes[index].id == ATTRIBUTE_COOPERATIVE)
            launch.is_cooperative = config->attributes[index].value[0];
    return start(request, argument(request, 1), &launch);
}

int model_kernel_node(struct request *request)
{
    unsigned index = node_first_parameter(request);
    const struct kernel_parameters *node = argument_pointer(request, index);
    int status;

    if (!node)
        return INVALID_VALUE;

    bool has_kernel = !node->function && request_is_driver(request) &&
                      request_parameter(request, index)->pointee_size >= sizeof *node;
    const struct kernel *kernel =
        kernel_find_prepared(request, has_kernel ? node->kernel : node->function, &status);

    if (!kernel)
        return status;
    status = check_shape(request, kernel, &node->shape);
    request->context = request->thread->context ? request->thread->context : context_primary(0);
    return status ? status
                  : submit(request, kernel,
                           &(struct launch){node->shape, node->arguments, node->extra, false});
}

static struct legacy_launch *legacy_launch_of(const struct request *request, int *status)
{
    struct kernel *kernel = kernel_find(request, argument(request, 0), status);

    if (kernel && !kernel->legacy) {
        kernel->legacy = heap_zeroed(sizeof *kernel->legacy);
        kernel->legacy->shape.block = (struct dimensions){1, 1, 1};
    }
    return kernel ? kernel->legacy : nullptr;
}

int model_legacy_setting(struct request *request)
{
    int status;
    struct legacy_launch *legacy = legacy_launch_of(request, &status);
    enum function_id function = request_function(request);
    uint64_t first = argument(request, 1);

    if (!legacy)
        return status;
    if (function == FN_cuFuncSetBlockShape) {
        legacy->shape.block =
            (struct dimensions){first, argument(request, 2), argument(request, 3)};
    } else if (function == FN_cuFuncSetSharedSize) {
        legacy->shape.shared_bytes = first;
    } else if (function == FN_cuParamSetSize) {
        legacy->size = least(first, LEGACY_PARAMETER_BYTES);
    } else {
        bool is_buffer = function == FN_cuParamSetv;
        const void *value = is_buffer ? argument_pointer(request, 2) : call_bytes(request->call, 2);
        uint64_t size = is_buffer ? argument(request, 3) : sizeof(int);

        if (!value || first + size > LEGACY_PARAMETER_BYTES)
            return INVALID_VALUE;
        memcpy(legacy->parameters + first, value, size);
    }
    return 0;
}

int model_legacy_launch(struct request *request)
{
    int status;
    struct legacy_launch *legacy = legacy_launch_of(request, &status);
    bool has_grid = argument_count(request) > 1;

    if (!legacy)
        return status;

    void *const extra[] = {(void *)EXTRA_BUFFER, legacy->parameters, (void *)EXTRA_BUFFER_SIZE,
                           &legacy->size, nullptr};

    legacy->shape.grid = (struct dimensions){has_grid ? argument(request, 1) : 1,
                                             has_grid ? argument(request, 2) : 1, 1};
    return start(request, argument(request, 0), &(struct launch){legacy->shape, .extra = extra});
}
