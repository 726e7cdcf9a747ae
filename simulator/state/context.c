#include "state/context.h"

#include "state/blocks.h"
#include "state/queue.h"

static bool is_initialised;
static struct context *primaries[SIMULATOR_MAX_DEVICES];

static void restore_settings(struct context *context)
{
    static const uint64_t limits[CONTEXT_LIMITS] = {
        [VALUE_cudaLimitStackSize] = 1024,
        [VALUE_cudaLimitPrintfFifoSize] = 8650752,
        [VALUE_cudaLimitMallocHeapSize] = 8 << 20,
        [VALUE_cudaLimitDevRuntimePendingLaunchCount] = 2048,
        [VALUE_cudaLimitMaxL2FetchGranularity] = 64,
        [VALUE_cudaLimitPersistingL2CacheSize] = 9830400,
    };

    memcpy(context->limits, limits, sizeof limits);
    context->peers = context->heap_bytes = 0;
    context->cache_config = 0;
    context->shared_config = VALUE_cudaSharedMemBankSizeFourByte;
}

struct context *context_create(int device)
{
    struct context *context = object_create(RESOURCE_CONTEXT, sizeof *context, nullptr);

    context->device = device;
    restore_settings(context);
    return context;
}

struct context *context_primary(int device)
{
    if (!primaries[device]) {
        primaries[device] = context_create(device);
        primaries[device]->is_primary = true;
    }
    return primaries[device];
}

struct context *context_activate(int device)
{
    struct context *context = context_primary(device);

    is_initialised = true;
    /* The runtime's own hold on it. */
    context->retains += !context->is_active || !context->retains;
    context->is_active = true;
    return context;
}

void context_end(struct context *context)
{
    queue_drop_context(context);
    while (!LIST_EMPTY(&context->objects))
        object_destroy(LIST_FIRST(&context->objects));
    while (!LIST_EMPTY(&context->blocks))
        block_destroy(LIST_FIRST(&context->blocks));
    context->legacy_stream = nullptr;
    context->is_active = false;
    restore_settings(context);
}

void context_initialise_driver(void)
{
    is_initialised = true;
}

int context_require_driver(const struct request *request)
{
    if (!request_is_driver(request) && !devices_count())
        return STATUS_cudaErrorNoDevice;
    if (!request_is_driver(request))
        is_initialised = true;
    return is_initialised ? 0 : STATUS_CUDA_ERROR_NOT_INITIALIZED;
}

static struct context *context_of_stream(const struct request *request)
{
    int index = request_find(request, RESOURCE_STREAM);
    const struct object *stream =
        index < 0 ? nullptr : object_find(argument(request, index), RESOURCE_STREAM);

    return stream ? stream->context : nullptr;
}

struct context *context_in_use(const struct request *request)
{
    struct context *context = context_of_stream(request);

    if (!context)
        context = request->thread->context;
    return context || request_is_driver(request) ? context : primaries[0];
}

int context_require(struct request *request)
{
    struct context *context = request->thread->context;

    if (!request_is_driver(request) && (!context || context->is_primary))
        context = request->thread->context = context_activate(context ? context->device : 0);
    if (!context)
        context = context_of_stream(request);
    if (!context)
        return INVALID_CONTEXT;
    request->context = context;
    return context->is_active ? 0 : STATUS_CUDA_ERROR_CONTEXT_IS_DESTROYED;
}
