#include "cuda/events.h"

#include "cuda/capture.h"
#include "cuda/graph.h"
#include "state/monitor.h"
#include "state/stream.h"

/* Hardware cannot record two events closer together, and programs divide by the difference. */
constexpr int RESOLUTION_NS = 1000;
constexpr int ALL_FLAGS = 0x7;
constexpr int EXTERNAL = 0x1;

struct event {
    struct object object;
    unsigned flags;
    struct ticket ticket;
    uint64_t time_ns;         /* 0 until it has happened */
    uint64_t capture;         /* the id of the capture that last recorded it, or 0 */
    struct handle_list nodes; /* and what it follows there */
};

struct event_work {
    struct work work;
    uint64_t event;
};

static void dispose(void *object)
{
    handle_list_clear(&((struct event *)object)->nodes);
}

struct object *event_create(uint64_t handle, struct context *context, unsigned flags)
{
    struct event *event = object_create_as(handle, RESOURCE_EVENT, sizeof *event, context);

    event->object.dispose = dispose;
    event->flags = flags;
    return &event->object;
}

static struct event *event_argument(const struct request *request, unsigned index)
{
    return object_find(argument(request, index), RESOURCE_EVENT);
}

int model_event_create(struct request *request)
{
    uint64_t flags = argument(request, 1);
    bool is_timed_across_processes =
        flags & VALUE_CU_EVENT_INTERPROCESS && !(flags & VALUE_CU_EVENT_DISABLE_TIMING);

    if (!argument(request, 0) || flags & ~(uint64_t)ALL_FLAGS || is_timed_across_processes)
        return INVALID_VALUE;
    return reply(request, 0, event_create(0, request->context, flags)->handle);
}

static bool run_record(struct work *work)
{
    static uint64_t last_ns;
    struct event *event = object_find(((struct event_work *)work)->event, RESOURCE_EVENT);
    uint64_t now_ns = monitor_clock_ns();

    last_ns = now_ns > last_ns + RESOLUTION_NS ? now_ns : last_ns + RESOLUTION_NS;
    if (event)
        event->time_ns = last_ns;
    return true;
}

static struct event_work record_work(uint64_t event)
{
    return (struct event_work){
        {run_record, sizeof(struct event_work), VALUE_cudaGraphNodeTypeEventRecord}, event};
}

static bool run_wait(struct work *work)
{
    struct event_work *wait = (struct event_work *)work;
    const struct event *event = object_find(wait->event, RESOURCE_EVENT);

    return !event || queue_has_passed(event->ticket);
}

static struct event_work wait_work(uint64_t event)
{
    return (struct event_work){
        {run_wait, sizeof(struct event_work), VALUE_cudaGraphNodeTypeWaitEvent}, event};
}

int model_event_record(struct request *request)
{
    struct event *event = event_argument(request, 0);
    struct event_work record = record_work(argument(request, 0));
    struct stream *stream = request->stream;

    if (!event || event->object.context != stream->object.context)
        return INVALID_HANDLE;
    if (stream->capture && argument(request, 2) & EXTERNAL)
        return stream_submit(stream, &record.work);
    handle_list_clear(&event->nodes);
    event->capture = stream->capture ? stream->capture->id : 0;
    if (stream->capture) {
        handle_list_merge(&event->nodes, stream->nodes.items, stream->nodes.count);
        return 0;
    }
    queue_submit(stream, &record.work);
    event->ticket = queue_ticket(stream);
    return 0;
}

int model_event_wait(struct request *request)
{
    const struct event *event = event_argument(request, 1);
    struct event_work wait = wait_work(argument(request, 1));
    struct stream *stream = request->stream;

    if (!event)
        return capture_fail(stream, INVALID_HANDLE);
    if (stream->capture && argument(request, 2) & EXTERNAL)
        return stream_submit(stream, &wait.work);
    if (event->capture)
        return capture_join(stream, event->capture, &event->nodes);
    if (stream->capture)
        return event->ticket.stream ? capture_fail(stream, STATUS_cudaErrorStreamCaptureIsolation)
                                    : 0;
    queue_follow(stream, event->ticket);
    return 0;
}

int model_event_node(struct request *request)
{
    uint64_t event = argument(request, node_first_parameter(request));
    bool is_wait = strstr(function_name(call_function(request->call)), "Wait");
    struct event_work work = is_wait ? wait_work(event) : record_work(event);

    return object_find(event, RESOURCE_EVENT) ? node_place(request, &work.work) : INVALID_VALUE;
}

/* The host cannot look at an event that lives in a capture. */
static int check_visible(const struct event *event)
{
    struct capture *capture;

    if (!event)
        return INVALID_HANDLE;
    if (!event->capture)
        return 0;
    capture = capture_find(event->capture);
    if (!capture)
        return INVALID_VALUE;
    capture_invalidate(capture);
    return STATUS_cudaErrorCapturedEvent;
}

static int admit_waiting(const struct request *request, const struct event *event)
{
    int status = check_visible(event);

    return status ? status : capture_admit_unsafe_call(request->thread);
}

int model_event_synchronize(struct request *request)
{
    const struct event *event = event_argument(request, 0);
    int status = admit_waiting(request, event);

    if (!status)
        queue_await(event->ticket);
    return status;
}

int model_event_query(struct request *request)
{
    const struct event *event = event_argument(request, 0);
    int status = admit_waiting(request, event);

    return status || queue_poll(event->ticket) ? status : NOT_READY;
}

static int check_timed(const struct event *event)
{
    int status = check_visible(event);

    if (status)
        return status;
    if (event->flags & VALUE_CU_EVENT_DISABLE_TIMING || !(event->time_ns || event->ticket.stream))
        return INVALID_HANDLE;
    return queue_has_passed(event->ticket) ? 0 : NOT_READY;
}

int model_event_elapsed(struct request *request)
{
    const struct event *start = event_argument(request, 1);
    const struct event *end = event_argument(request, 2);
    int status = check_timed(start);
    float elapsed_ms;

    if (!status)
        status = check_timed(end);
    if (status)
        return status;
    elapsed_ms = (float)(int64_t)(end->time_ns - start->time_ns) / 1e6F;
    return reply_bytes(request, 0, &elapsed_ms, sizeof elapsed_ms);
}
