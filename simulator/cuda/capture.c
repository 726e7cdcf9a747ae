#include "cuda/capture.h"

#include "cuda/graph.h"
#include "state/monitor.h"

#include <stdlib.h>

constexpr int UNSUPPORTED = STATUS_cudaErrorStreamCaptureUnsupported;
constexpr int INVALIDATED = STATUS_cudaErrorStreamCaptureInvalidated;
constexpr int IMPLICIT = STATUS_cudaErrorStreamCaptureImplicit;
constexpr int ILLEGAL_STATE = STATUS_cudaErrorIllegalState;

static LIST_HEAD(, capture) captures;

struct capture *capture_find(uint64_t id)
{
    struct capture *capture;

    LIST_FOREACH (capture, &captures, link)
        if (capture->id == id)
            break;
    return capture;
}

void capture_invalidate(struct capture *capture)
{
    capture->is_invalid = true;
}

int capture_fail(const struct stream *stream, int status)
{
    if (stream->capture)
        capture_invalidate(stream->capture);
    return status;
}

static struct stream *member(const struct capture *capture, size_t index)
{
    return object_find(capture->streams.items[index], RESOURCE_STREAM);
}

static bool has_stream_in(const struct capture *capture, const struct context *context,
                          bool must_block)
{
    for (size_t index = 0; index < capture->streams.count; index++) {
        const struct stream *stream = member(capture, index);

        if (stream->object.context == context && (!must_block || stream->sync == STREAM_BLOCKING))
            return true;
    }
    return false;
}

/* Invalidates the captures that have a stream in `context`. False if there are none. */
static bool invalidate_in(const struct context *context, bool must_block)
{
    struct capture *capture;
    bool found = false;

    LIST_FOREACH (capture, &captures, link)
        if (has_stream_in(capture, context, must_block))
            found = capture->is_invalid = true;
    return found;
}

int capture_admit_work(const struct stream *stream)
{
    if (stream->capture)
        return stream->capture->is_invalid ? INVALIDATED : 0;
    return stream->sync == STREAM_LEGACY && invalidate_in(stream->object.context, true) ? IMPLICIT
                                                                                        : 0;
}

int capture_admit_wait(const struct stream *stream)
{
    return stream->capture ? capture_fail(stream, UNSUPPORTED) : capture_admit_work(stream);
}

int capture_admit_context_wait(const struct context *context)
{
    return invalidate_in(context, false) ? UNSUPPORTED : 0;
}

int capture_admit_unsafe_call(const struct host_thread *thread)
{
    struct capture *capture;
    int status = 0;

    if (thread->capture_mode == VALUE_cudaStreamCaptureModeRelaxed)
        return 0;
    LIST_FOREACH (capture, &captures, link) {
        bool is_own = capture->thread == thread->id;
        bool are_both_global = capture->mode == VALUE_cudaStreamCaptureModeGlobal &&
                               thread->capture_mode == VALUE_cudaStreamCaptureModeGlobal;

        if (is_own ? capture->mode != VALUE_cudaStreamCaptureModeRelaxed : are_both_global) {
            capture_invalidate(capture);
            status = UNSUPPORTED;
        }
    }
    return status;
}

static struct graph *graph_of(const struct capture *capture)
{
    return object_find(capture->graph, RESOURCE_GRAPH);
}

void capture_add(struct stream *stream, const struct work *work)
{
    const struct node *node =
        graph_add(graph_of(stream->capture), work, stream->nodes.items, stream->nodes.count);

    handle_list_clear(&stream->nodes);
    handle_list_append(&stream->nodes, node->object.handle);
}

static void enlist(struct capture *capture, struct stream *stream)
{
    stream->capture = capture;
    handle_list_append(&capture->streams, stream->object.handle);
}

int capture_join(struct stream *stream, uint64_t id, const struct handle_list *nodes)
{
    struct capture *capture = capture_find(id);

    if (!capture)
        return capture_fail(stream, INVALID_VALUE);
    if (stream->sync == STREAM_LEGACY || (stream->capture && stream->capture != capture)) {
        capture_invalidate(capture);
        return stream->capture ? capture_fail(stream, STATUS_cudaErrorStreamCaptureMerge)
                               : IMPLICIT;
    }
    if (!stream->capture)
        enlist(capture, stream);
    handle_list_merge(&stream->nodes, nodes->items, nodes->count);
    return 0;
}

static void leave(struct stream *stream)
{
    handle_list_remove(&stream->capture->streams, stream->object.handle);
    handle_list_clear(&stream->nodes);
    stream->capture = nullptr;
}

static void finish(struct capture *capture, bool keeps_graph)
{
    while (capture->streams.count > 0)
        leave(member(capture, 0));
    graph_of(capture)->is_capturing = false;
    if (!keeps_graph && capture->owns_graph)
        object_destroy(graph_of(capture));
    handle_list_clear(&capture->streams);
    LIST_REMOVE(capture, link);
    free(capture);
}

void capture_forget_stream(struct stream *stream)
{
    struct capture *capture = stream->capture;
    bool is_origin = capture && capture->streams.items[0] == stream->object.handle;

    if (capture)
        leave(stream);
    if (is_origin)
        finish(capture, false);
}

int model_capture_begin(struct request *request)
{
    static uint64_t last_id;
    struct stream *stream = request->stream;
    bool has_graph = request_find(request, RESOURCE_GRAPH) >= 0;
    struct graph *graph = has_graph ? object_find(argument(request, 1), RESOURCE_GRAPH) : nullptr;
    uint64_t mode = argument(request, has_graph ? 5 : 1);
    struct capture *capture;

    if (stream->sync == STREAM_LEGACY)
        return UNSUPPORTED;
    if (stream->capture)
        return ILLEGAL_STATE;
    if (mode > VALUE_cudaStreamCaptureModeRelaxed)
        return INVALID_VALUE;
    if (has_graph && (!graph || graph->is_capturing ||
                      !graph_holds(graph, argument_pointer(request, 2), argument(request, 4))))
        return INVALID_VALUE;
    if (!has_graph)
        graph = graph_create(0, RESOURCE_GRAPH);
    graph->is_capturing = true;
    capture = heap_zeroed(sizeof *capture);
    *capture = (struct capture){.id = ++last_id,
                                .graph = graph->object.handle,
                                .owns_graph = !has_graph,
                                .thread = request->thread->id,
                                .mode = (int)mode};
    LIST_INSERT_HEAD(&captures, capture, link);
    enlist(capture, stream);
    handle_list_merge(&stream->nodes, argument_pointer(request, 2), argument(request, 4));
    return 0;
}

/* Whether the work of each stream that joined has been joined back to the first. */
static bool is_rejoined(const struct capture *capture)
{
    graph_mark_ancestors(graph_of(capture), &member(capture, 0)->nodes);
    for (size_t index = 1; index < capture->streams.count; index++) {
        const struct handle_list *nodes = &member(capture, index)->nodes;

        for (size_t each = 0; each < nodes->count; each++) {
            const struct node *node = object_find(nodes->items[each], OBJECT_NODE);

            if (node && !node->is_marked)
                return false;
        }
    }
    return true;
}

int model_capture_end(struct request *request)
{
    struct capture *capture = request->stream->capture;
    int status = 0;

    if (!capture)
        return ILLEGAL_STATE;
    if (member(capture, 0) != request->stream) {
        capture_invalidate(capture);
        return STATUS_cudaErrorStreamCaptureUnmatched;
    }
    if (capture->mode != VALUE_cudaStreamCaptureModeRelaxed &&
        capture->thread != request->thread->id)
        status = STATUS_cudaErrorStreamCaptureWrongThread;
    else if (capture->is_invalid)
        status = INVALIDATED;
    else if (!is_rejoined(capture))
        status = STATUS_cudaErrorStreamCaptureUnjoined;
    reply_if_asked(request, 1, capture->graph);
    finish(capture, !status && argument(request, 1));
    return status;
}

static bool would_join_capture(const struct stream *stream)
{
    const struct capture *capture;

    LIST_FOREACH (capture, &captures, link)
        if (stream->sync == STREAM_LEGACY && has_stream_in(capture, stream->object.context, true))
            return true;
    return false;
}

int model_capture_info(struct request *request)
{
    enum { STATUS = 1, ID, GRAPH, NODES, EDGES, WITH_EDGES = 7 };
    const struct stream *stream = request->stream;
    const struct capture *capture = stream->capture;
    bool has_edges = argument_count(request) == WITH_EDGES;

    if (would_join_capture(stream))
        return IMPLICIT;
    if (!capture)
        return reply(request, STATUS, VALUE_cudaStreamCaptureStatusNone);
    if (capture->is_invalid)
        return reply(request, STATUS, VALUE_cudaStreamCaptureStatusInvalidated);
    if (has_edges && argument(request, EDGES))
        return UNMODELLED;
    reply_if_asked(request, ID, capture->id);
    reply_if_asked(request, GRAPH, capture->graph);
    reply_if_asked(request, NODES, (uintptr_t)stream->nodes.items);
    reply_if_asked(request, EDGES + has_edges, stream->nodes.count);
    return reply(request, STATUS, VALUE_cudaStreamCaptureStatusActive);
}

int model_capture_dependencies(struct request *request)
{
    struct stream *stream = request->stream;
    const uint64_t *nodes = argument_pointer(request, 1);
    uint64_t count = argument(request, argument_count(request) - 2);
    bool replaces = argument(request, argument_count(request) - 1);
    struct handle_list updated = {};

    if (!stream->capture)
        return ILLEGAL_STATE;
    if (!graph_holds(graph_of(stream->capture), nodes, count))
        return INVALID_VALUE;
    /* `nodes` may be the stream's own list. */
    handle_list_merge(&updated, stream->nodes.items, replaces ? 0 : stream->nodes.count);
    handle_list_merge(&updated, nodes, count);
    handle_list_clear(&stream->nodes);
    stream->nodes = updated;
    return 0;
}

int model_capture_mode(struct request *request)
{
    int before = request->thread->capture_mode;
    uint64_t mode = call_load(request->call, 0);

    if (!argument(request, 0) || mode > VALUE_cudaStreamCaptureModeRelaxed)
        return INVALID_VALUE;
    request->thread->capture_mode = (int)mode;
    return reply(request, 0, before);
}
