/* The current device, the driver's contexts, and their settings. */
#include "cuda/capture.h"
#include "state/loss.h"
#include "state/queue.h"

int model_accepted(struct request *)
{
    return 0;
}

/* Nothing is ever logged, so the callback need not be kept, and can be its own handle. */
int model_log_callback(struct request *request)
{
    if (!argument(request, 0))
        return INVALID_VALUE;
    reply_if_asked(request, 2, argument(request, 0));
    return 0;
}

int model_last_error(struct request *request)
{
    uint16_t *slot = &request->thread->last_errors[request->call->copy];
    int error = *slot;

    if (request_function(request) == FN_cudaGetLastError)
        *slot = 0;
    return error;
}

int model_driver_start(struct request *request)
{
    if (argument(request, 0))
        return INVALID_VALUE;
    if (!devices_count())
        return STATUS_CUDA_ERROR_NO_DEVICE;
    context_initialise_driver();
    return 0;
}

int model_device_current(struct request *request)
{
    const struct context *context = request->thread->context;

    return reply(request, 0, context ? context->device : 0);
}

int model_device_select(struct request *request)
{
    int device = argument_int(request, 0);
    struct context *context;

    if (!device_exists(device))
        return INVALID_DEVICE;
    if (context_primary(device)->failure == STATUS_cudaErrorDevicesUnavailable)
        return STATUS_cudaErrorDevicesUnavailable;
    context = context_activate(device);
    if (request_function(request) == FN_cudaSetDevice)
        request->thread->context = context;
    return 0;
}

int model_device_reset(struct request *request)
{
    const struct context *current = request->thread->context;
    int device = request_is_driver(request) ? argument_int(request, 0)
                 : current                  ? current->device
                                            : 0;

    if (!device_exists(device))
        return INVALID_DEVICE;
    queue_await_context(context_primary(device));
    context_end(context_primary(device));
    loss_note_reset(context_primary(device));
    return 0;
}

/* The context in argument `index`, or the current one where that is NULL or absent. */
static struct context *context_argument(const struct request *request, unsigned index)
{
    uint64_t handle = argument(request, index);

    return handle ? object_find(handle, RESOURCE_CONTEXT) : request->thread->context;
}

int model_device_synchronize(struct request *request)
{
    const struct context *context = context_argument(request, 0);
    int status = context ? capture_admit_context_wait(context) : INVALID_CONTEXT;

    if (!status)
        queue_await_context(context);
    return status;
}

int model_primary_retain(struct request *request)
{
    int device = argument_int(request, 1);
    struct context *context;

    if (!device_exists(device))
        return INVALID_DEVICE;
    if (!argument(request, 0))
        return INVALID_VALUE;
    context = context_primary(device);
    context->is_active = true;
    context->retains++;
    return reply(request, 0, context->object.handle);
}

int model_primary_setting(struct request *request)
{
    int device = argument_int(request, 0);
    struct context *context;

    if (!device_exists(device))
        return INVALID_DEVICE;
    context = context_primary(device);
    switch (request_function(request)) {
    case FN_cuDevicePrimaryCtxSetFlags:
        context->flags = argument(request, 1);
        return 0;
    case FN_cuDevicePrimaryCtxGetState:
        reply_if_asked(request, 1, context->flags);
        return reply(request, 2, context->is_active);
    default:
        if (!context->retains)
            return INVALID_CONTEXT;
        if (--context->retains == 0)
            context_end(context);
        return 0;
    }
}

static void push(struct host_thread *thread, struct context *context)
{
    if (thread->context)
        handle_list_append(&thread->pushed, thread->context->object.handle);
    thread->context = context;
}

static void pop(struct host_thread *thread)
{
    struct handle_list *pushed = &thread->pushed;

    thread->context =
        pushed->count ? object_find(pushed->items[--pushed->count], RESOURCE_CONTEXT) : nullptr;
}

int model_context_create(struct request *request)
{
    int device = argument_int(request, argument_count(request) - 1);
    struct context *context;

    if (!argument(request, 0))
        return INVALID_VALUE;
    if (!device_exists(device))
        return INVALID_DEVICE;
    context = context_create(device);
    context->flags = argument(request, argument_count(request) - 2);
    context->is_active = true;
    push(request->thread, context);
    return reply(request, 0, context->object.handle);
}

int model_context_destroy(struct request *request)
{
    struct context *context = object_find(argument(request, 0), RESOURCE_CONTEXT);

    if (!argument(request, 0))
        return INVALID_VALUE;
    if (!context || !context->is_active || context->is_primary)
        return INVALID_CONTEXT;
    queue_await_context(context);
    context_end(context);
    if (request->thread->context == context)
        pop(request->thread);
    return 0;
}

int model_context_enter(struct request *request)
{
    struct context *context = object_find(argument(request, 0), RESOURCE_CONTEXT);
    bool is_push = request_function(request) == FN_cuCtxPushCurrent;

    if (argument(request, 0) && !context)
        return INVALID_CONTEXT;
    if (is_push && !context)
        return INVALID_VALUE;
    if (is_push)
        push(request->thread, context);
    else if (context)
        request->thread->context = context;
    else
        pop(request->thread);
    return 0;
}

int model_context_pop(struct request *request)
{
    if (!request->thread->context)
        return INVALID_CONTEXT;
    reply_if_asked(request, 0, request->thread->context->object.handle);
    pop(request->thread);
    return 0;
}

int model_context_current(struct request *request)
{
    const struct context *context = request->thread->context;

    return reply(request, 0, context ? context->object.handle : 0);
}

int model_context_identity(struct request *request)
{
    constexpr int API_VERSION = 3020;
    enum function_id function = request_function(request);
    const struct context *context = context_argument(request, function == FN_cuCtxGetDevice);

    if (!context)
        return INVALID_CONTEXT;
    if (!context->is_active && !context->is_primary)
        return STATUS_CUDA_ERROR_CONTEXT_IS_DESTROYED;
    if (function == FN_cuCtxGetDevice)
        return reply(request, 0, context->device);
    return reply(request, 1, function == FN_cuCtxGetId ? context->object.handle : API_VERSION);
}

/* Serves the getter and the setter, which differ in the kind of their one argument. */
static int exchange_setting(struct request *request, unsigned *setting, unsigned greatest)
{
    if (request_parameter(request, 0)->kind == PARAMETER_OUTPUT)
        return reply(request, 0, *setting);
    if (argument(request, 0) > greatest)
        return INVALID_VALUE;
    *setting = argument(request, 0);
    return 0;
}

int model_context_flags(struct request *request)
{
    int status = exchange_setting(request, &request->context->flags, UINT8_MAX);

    if (request_function(request) == FN_cudaGetDeviceFlags)
        reply_if_asked(request, 0, request->context->flags | VALUE_CU_CTX_MAP_HOST);
    return status;
}

int model_cache_config(struct request *request)
{
    return exchange_setting(request, &request->context->cache_config,
                            VALUE_cudaFuncCachePreferEqual);
}

int model_shared_config(struct request *request)
{
    return exchange_setting(request, &request->context->shared_config,
                            VALUE_cudaSharedMemBankSizeEightByte);
}

int model_context_limit(struct request *request)
{
    bool is_getter = request_parameter(request, 0)->kind == PARAMETER_OUTPUT;
    uint64_t limit = argument(request, is_getter);

    if (limit > VALUE_cudaLimitPersistingL2CacheSize)
        return INVALID_VALUE;
    if (limit == VALUE_cudaLimitDevRuntimeSyncDepth)
        return STATUS_cudaErrorUnsupportedLimit;
    if (is_getter)
        return reply(request, 0, request->context->limits[limit]);
    request->context->limits[limit] = argument(request, 1);
    return 0;
}

int model_peer_access(struct request *request)
{
    const struct context *peer = object_find(argument(request, 0), RESOURCE_CONTEXT);
    int device = request_is_driver(request) ? (peer ? peer->device : -1) : argument_int(request, 0);
    bool is_enabling = argument_count(request) > 1;
    struct context *context = request->context;

    if (request_is_driver(request) && !peer)
        return INVALID_CONTEXT;
    if (argument(request, 1))
        return INVALID_VALUE;
    if (!device_exists(device))
        return INVALID_DEVICE;
    if (is_enabling && device == context->device)
        return STATUS_cudaErrorPeerAccessUnsupported;
    if ((context->peers >> device & 1) == is_enabling)
        return is_enabling ? STATUS_cudaErrorPeerAccessAlreadyEnabled
                           : STATUS_cudaErrorPeerAccessNotEnabled;
    context->peers ^= 1ULL << device;
    return 0;
}
