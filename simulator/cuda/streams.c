/* The calls on a stream itself. */
#include "cuda/capture.h"
#include "cuda/card.h"
#include "state/monitor.h"
#include "state/storage.h"
#include "state/stream.h"

int model_stream_create(struct request *request)
{
    uint64_t flags = argument(request, 1);
    int priority = argument_int(request, 2);
    struct stream *stream;

    if (!argument(request, 0) || flags > VALUE_CU_STREAM_NON_BLOCKING)
        return INVALID_VALUE;
    if (!storage_has_room(request->context->device))
        return OUT_OF_MEMORY;
    stream = stream_create(0, request->context, flags ? STREAM_NON_BLOCKING : STREAM_BLOCKING);
    if (priority < 0)
        stream->priority = priority < CARD_GREATEST_PRIORITY ? CARD_GREATEST_PRIORITY : priority;
    return reply(request, 0, stream->object.handle);
}

int model_destroy(struct request *request)
{
    return object_destroy_handle(argument(request, 0), call_function(request->call)->releases)
               ? 0
               : INVALID_HANDLE;
}

static int admit_waiting(const struct request *request)
{
    int status = capture_admit_wait(request->stream);

    return status ? status : capture_admit_unsafe_call(request->thread);
}

int model_stream_synchronize(struct request *request)
{
    int status = admit_waiting(request);

    return status ? status : stream_await(request->stream);
}

int model_stream_query(struct request *request)
{
    int status = admit_waiting(request);

    return status || queue_poll(queue_ticket(request->stream)) ? status : NOT_READY;
}

int model_stream_identity(struct request *request)
{
    const struct stream *stream = request->stream;

    switch (request_function(request)) {
    case FN_cudaStreamGetFlags:
    case FN_cuStreamGetFlags:
        return reply(request, 1, stream->sync == STREAM_NON_BLOCKING);
    case FN_cudaStreamGetPriority:
    case FN_cuStreamGetPriority:
        return reply(request, 1, stream->priority);
    case FN_cudaStreamGetDevice:
    case FN_cuStreamGetDevice:
        return reply(request, 1, stream->object.context->device);
    case FN_cuStreamGetCtx:
        reply_if_asked(request, 2, 0);
        return reply(request, 1, stream->object.context->object.handle);
    default:
        return reply(request, 1, stream->object.handle);
    }
}

int model_stream_attribute(struct request *request)
{
    struct stream *stream = request->stream;
    uint64_t attribute = argument(request, 1);
    void *value = argument_pointer(request, 2);

    if (!value || !attribute || attribute >= STREAM_ATTRIBUTES)
        return INVALID_VALUE;
    if (!stream->attributes)
        stream->attributes = heap_zeroed(STREAM_ATTRIBUTES * sizeof *stream->attributes);
    if (request_parameter(request, 2)->kind == PARAMETER_OUTPUT)
        memcpy(value, stream->attributes[attribute], STREAM_ATTRIBUTE_BYTES);
    else
        memcpy(stream->attributes[attribute], value, STREAM_ATTRIBUTE_BYTES);
    return 0;
}

int model_stream_attributes_copy(struct request *request)
{
    const struct stream *source = stream_find(request, argument(request, 1));
    struct stream *target = request->stream;

    if (!source)
        return INVALID_HANDLE;

    void *copy = source->attributes
                     ? heap_copy(source->attributes, STREAM_ATTRIBUTES * sizeof *source->attributes)
                     : nullptr;

    free(target->attributes);
    target->attributes = copy;
    target->priority = source->priority;
    return 0;
}
