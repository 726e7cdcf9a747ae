#include "state/stream.h"

#include "cuda/capture.h"
#include "cuda/structs.h"

#include <stdlib.h>

static void dispose(void *object)
{
    struct stream *stream = object;

    capture_forget_stream(stream);
    free(stream->attributes);
}

struct stream *stream_create(uint64_t handle, struct context *context, enum stream_sync sync)
{
    struct stream *stream = object_create_as(handle, RESOURCE_STREAM, sizeof *stream, context);

    stream->object.dispose = dispose;
    stream->sync = sync;
    return stream;
}

static struct stream *per_thread_stream(const struct request *request)
{
    struct handle_list *own = &request->thread->own_streams;
    struct stream *stream;

    for (size_t index = own->count; index-- > 0;) {
        stream = object_find(own->items[index], RESOURCE_STREAM);
        if (!stream)
            handle_list_remove(own, own->items[index]);
        else if (stream->object.context == request->context)
            return stream;
    }
    stream = stream_create(0, request->context, STREAM_BLOCKING);
    handle_list_append(own, stream->object.handle);
    return stream;
}

struct stream *stream_find(const struct request *request, uint64_t handle)
{
    struct context *context = request->context;

    if (handle > STREAM_HANDLE_PER_THREAD)
        return object_find(handle, RESOURCE_STREAM);
    if (handle == STREAM_HANDLE_PER_THREAD || (!handle && request_is_per_thread(request)))
        return per_thread_stream(request);
    if (!context->legacy_stream)
        context->legacy_stream = stream_create(0, context, STREAM_LEGACY);
    return context->legacy_stream;
}

static uint64_t stream_argument(const struct request *request)
{
    int index = request_find(request, RESOURCE_STREAM);
    const struct launch_config *config;

    if (index >= 0)
        return argument(request, index);
    config = (const struct launch_config *)call_role(request->call, ROLE_LAUNCH_CONFIG, 0);
    return config ? config->stream : 0;
}

int stream_require(struct request *request)
{
    request->stream = stream_find(request, stream_argument(request));
    return request->stream ? 0 : INVALID_HANDLE;
}

int stream_submit(struct stream *stream, struct work *work)
{
    int status = capture_admit_work(stream);

    if (status)
        return status;
    if (stream->capture)
        capture_add(stream, work);
    else
        queue_submit(stream, work);
    return 0;
}

int stream_launch(struct stream *stream, struct work *work)
{
    int status = stream_submit(stream, work);

    if (!status && !stream->capture)
        queue_note_launch(stream);
    return status;
}

int stream_await(struct stream *stream)
{
    int status = capture_admit_wait(stream);

    if (!status)
        queue_await(queue_ticket(stream));
    return status;
}
