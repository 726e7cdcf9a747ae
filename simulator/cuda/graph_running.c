/* Instantiating, updating and launching graphs. A launch runs the nodes one after another. */
#include "cuda/capture.h"
#include "cuda/graph.h"
#include "cuda/pools.h"
#include "cuda/structs.h"
#include "state/adoption.h"
#include "state/monitor.h"
#include "state/stream.h"

#include <stdlib.h>

/* A whole graph as one piece of work: copies of its nodes' work follow this header. */
struct sequence {
    struct work work;
    size_t next_offset;
};

static bool run_sequence(struct work *work)
{
    struct sequence *sequence = (struct sequence *)work;

    while (sequence->next_offset < work->size) {
        struct work *next = (struct work *)((char *)sequence + sequence->next_offset);

        if (!queue_attempt(next))
            return false;
        sequence->next_offset += next->size;
    }
    return true;
}

static const struct work *effect_of(const struct graph *graph, size_t index)
{
    const struct node *node = graph_node(graph, index);

    return node->work->run && !node->is_disabled ? node->work : nullptr;
}

/* The caller frees it. */
static struct work *flatten(const struct graph *ordered)
{
    struct sequence header = {{run_sequence, sizeof header, VALUE_cudaGraphNodeTypeGraph},
                              sizeof header};
    size_t room = sizeof header;
    char *bytes = heap_zeroed(room);

    for (size_t index = 0; index < ordered->nodes.count; index++) {
        const struct work *work = effect_of(ordered, index);

        if (!work)
            continue;
        if (header.work.size + work->size > room) {
            room = 2 * (header.work.size + work->size);
            bytes = heap_resize(bytes, room);
        }
        memcpy(bytes + header.work.size, work, work->size);
        header.work.size += work->size;
    }
    return memcpy(bytes, &header, sizeof header);
}

static struct graph *executable_clone(uint64_t handle)
{
    struct graph *graph = object_find(handle, RESOURCE_GRAPH);

    return graph ? graph_clone(graph, RESOURCE_GRAPH_EXEC) : nullptr;
}

static struct graph *executable_argument(const struct request *request)
{
    struct graph *graph = object_find(argument(request, 0), RESOURCE_GRAPH_EXEC);

    if (graph && graph->object.adopted)
        adoption_miss();
    return graph;
}

int model_graph_instantiate(struct request *request)
{
    struct graph *graph = argument(request, 0) ? executable_clone(argument(request, 1)) : nullptr;
    const struct parameter *third = request_parameter(request, 2);
    struct instantiation *parameters = argument_pointer(request, 2);

    if (!graph)
        return INVALID_VALUE;
    if (third->kind == PARAMETER_INTEGER) {
        graph->flags = argument(request, 2);
    } else if (parameters && third->pointee_size == sizeof *parameters) {
        graph->flags = parameters->flags;
        parameters->failed_node = 0;
        parameters->result = 0;
    }
    return reply(request, 0, graph->object.handle);
}

int model_graph_flags(struct request *request)
{
    const struct graph *graph = executable_argument(request);

    return graph ? reply(request, 1, graph->flags) : INVALID_VALUE;
}

int model_graph_upload(struct request *request)
{
    return executable_argument(request) ? 0 : INVALID_VALUE;
}

static int admit_allocations(const struct graph *graph)
{
    constexpr int AUTO_FREE_ON_LAUNCH = 1;
    int status = 0;

    for (size_t index = 0; !status && index < graph->nodes.count; index++) {
        const struct work *work = graph_node(graph, index)->work;

        if (work->node_type == VALUE_cudaGraphNodeTypeMemAlloc)
            status = pool_admit_allocation(work, graph->flags & AUTO_FREE_ON_LAUNCH);
    }
    return status;
}

int model_graph_launch(struct request *request)
{
    const struct graph *graph = executable_argument(request);
    struct work *work;
    int status;

    if (request->stream->capture)
        return capture_fail(request->stream, STATUS_cudaErrorStreamCaptureUnsupported);
    status = graph ? admit_allocations(graph) : INVALID_VALUE;
    if (status)
        return status;
    work = flatten(graph);
    queue_submit(request->stream, work);
    queue_note_launch(request->stream);
    free(work);
    return 0;
}

int model_child_node(struct request *request)
{
    struct graph *child = executable_clone(argument(request, node_first_parameter(request)));
    struct work *work;
    int status;

    if (!child)
        return INVALID_VALUE;
    work = flatten(child);
    status = node_place(request, work);
    free(work);
    object_destroy(child);
    return status;
}

int model_node_enabled(struct request *request)
{
    struct node *node = graph_find_clone(executable_argument(request), argument(request, 1));

    if (!node)
        return INVALID_VALUE;
    if (request_parameter(request, 2)->kind == PARAMETER_OUTPUT)
        return reply(request, 2, !node->is_disabled);
    node->is_disabled = !argument(request, 2);
    return 0;
}

static struct update_result compare(const struct graph *old, const struct graph *fresh)
{
    if (old->nodes.count != fresh->nodes.count)
        return (struct update_result){.result = VALUE_cudaGraphExecUpdateErrorTopologyChanged};
    for (size_t index = 0; index < old->nodes.count; index++) {
        const struct node *before = graph_node(old, index);
        const struct node *after = graph_node(fresh, index);

        if (before->after.count != after->after.count)
            return (struct update_result){VALUE_cudaGraphExecUpdateErrorTopologyChanged,
                                          after->original, 0};
        if (before->work->node_type != after->work->node_type)
            return (struct update_result){VALUE_cudaGraphExecUpdateErrorNodeTypeChanged,
                                          after->original, 0};
    }
    return (struct update_result){};
}

int model_graph_update(struct request *request)
{
    const struct graph *old = executable_argument(request);
    struct graph *fresh =
        old && argument(request, 2) ? executable_clone(argument(request, 1)) : nullptr;
    struct update_result update;

    if (!fresh)
        return INVALID_VALUE;
    update = compare(old, fresh);
    for (size_t index = 0; !update.result && index < old->nodes.count; index++)
        node_set_work(graph_node(old, index), graph_node(fresh, index)->work);
    object_destroy(fresh);
    if (argument_count(request) == 3) {
        reply_bytes(request, 2, &update, sizeof update);
    } else {
        reply_if_asked(request, 2, update.node);
        reply_if_asked(request, 3, update.result);
    }
    return update.result ? STATUS_cudaErrorGraphExecUpdateFailure : 0;
}
