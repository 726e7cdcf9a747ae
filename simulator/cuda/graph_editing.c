/* Building a graph and asking about its shape. The nodes that do work are with that work. */
#include "cuda/graph.h"

static struct graph *graph_argument(const struct request *request, unsigned index)
{
    return object_find(argument(request, index), RESOURCE_GRAPH);
}

int model_graph_create(struct request *request)
{
    if (!argument(request, 0) || argument(request, 1))
        return INVALID_VALUE;
    return reply(request, 0, graph_create(0, RESOURCE_GRAPH)->object.handle);
}

int model_graph_destroy(struct request *request)
{
    struct graph *graph = object_find(argument(request, 0), call_function(request->call)->releases);

    if (!graph)
        return INVALID_VALUE;
    if (graph->is_capturing)
        return STATUS_cudaErrorIllegalState;
    object_destroy(graph);
    return 0;
}

int model_graph_clone(struct request *request)
{
    struct graph *graph = graph_argument(request, 1);
    struct graph *clone =
        graph && argument(request, 0) ? graph_clone(graph, RESOURCE_GRAPH) : nullptr;

    return clone ? reply(request, 0, clone->object.handle) : INVALID_VALUE;
}

int model_node_in_clone(struct request *request)
{
    const struct node *node = graph_find_clone(graph_argument(request, 2), argument(request, 1));

    return node ? reply(request, 0, node->object.handle) : INVALID_VALUE;
}

int model_empty_node(struct request *request)
{
    const struct work nothing = {.size = sizeof nothing, .node_type = VALUE_cudaGraphNodeTypeEmpty};

    return node_place(request, &nothing);
}

int model_node_destroy(struct request *request)
{
    struct node *node = object_find(argument(request, 0), OBJECT_NODE);

    if (!node)
        return INVALID_VALUE;
    handle_list_remove(&node->graph->nodes, node->object.handle);
    for (size_t index = 0; index < node->graph->nodes.count; index++)
        handle_list_remove(&graph_node(node->graph, index)->after, node->object.handle);
    object_destroy(node);
    return 0;
}

int model_node_type(struct request *request)
{
    const struct node *node = object_find(argument(request, 0), OBJECT_NODE);

    return node ? reply(request, 1, node->work->node_type) : INVALID_VALUE;
}

static int change_edges(struct request *request, bool adds)
{
    const struct graph *graph = graph_argument(request, 0);
    const uint64_t *from = argument_pointer(request, 1);
    const uint64_t *to = argument_pointer(request, 2);
    uint64_t count = argument(request, argument_count(request) - 1);

    if (!graph || !graph_holds(graph, from, count) || !graph_holds(graph, to, count))
        return INVALID_VALUE;
    for (size_t index = 0; index < count; index++) {
        struct node *node = object_find(to[index], OBJECT_NODE);

        if (from[index] == to[index] || handle_list_contains(&node->after, from[index]) == adds)
            return INVALID_VALUE;
        if (adds)
            handle_list_append(&node->after, from[index]);
        else
            handle_list_remove(&node->after, from[index]);
    }
    return 0;
}

int model_edges_add(struct request *request)
{
    return change_edges(request, true);
}

int model_edges_remove(struct request *request)
{
    return change_edges(request, false);
}

/* Answers with `width` parallel arrays, which are interleaved in `found`, and frees that. Any
 * further array is of edge data, which is all zeros here. The last argument is their length. */
static int reply_with_nodes(struct request *request, struct handle_list *found, unsigned width)
{
    unsigned last = argument_count(request) - 1;
    uint64_t count = found->count / width;
    uint64_t room = call_load(request->call, last);

    for (unsigned column = 0; column + 1 < last; column++) {
        uint64_t *items = argument_pointer(request, 1 + column);

        for (uint64_t row = 0; items && row < room; row++)
            items[row] = row < count && column < width ? found->items[row * width + column] : 0;
    }
    handle_list_clear(found);
    return reply(request, last, argument(request, 1) && room < count ? room : count);
}

int model_graph_nodes(struct request *request)
{
    enum function_id function = request_function(request);
    bool wants_all = function == FN_cudaGraphGetNodes || function == FN_cuGraphGetNodes;
    const struct graph *graph = graph_argument(request, 0);
    struct handle_list found = {};

    if (!graph)
        return INVALID_VALUE;
    for (size_t index = 0; index < graph->nodes.count; index++)
        if (wants_all || graph_node(graph, index)->after.count == 0)
            handle_list_append(&found, graph->nodes.items[index]);
    return reply_with_nodes(request, &found, 1);
}

int model_graph_edges(struct request *request)
{
    const struct graph *graph = graph_argument(request, 0);
    struct handle_list found = {};

    if (!graph)
        return INVALID_VALUE;
    for (size_t index = 0; index < graph->nodes.count; index++) {
        const struct node *node = graph_node(graph, index);

        for (size_t each = 0; each < node->after.count; each++) {
            handle_list_append(&found, node->after.items[each]);
            handle_list_append(&found, node->object.handle);
        }
    }
    return reply_with_nodes(request, &found, 2);
}

int model_node_dependencies(struct request *request)
{
    const struct node *node = object_find(argument(request, 0), OBJECT_NODE);
    struct handle_list found = {};

    if (!node)
        return INVALID_VALUE;
    handle_list_merge(&found, node->after.items, node->after.count);
    return reply_with_nodes(request, &found, 1);
}

int model_node_dependents(struct request *request)
{
    const struct node *node = object_find(argument(request, 0), OBJECT_NODE);
    struct handle_list found = {};

    if (!node)
        return INVALID_VALUE;
    for (size_t index = 0; index < node->graph->nodes.count; index++)
        if (handle_list_contains(&graph_node(node->graph, index)->after, node->object.handle))
            handle_list_append(&found, node->graph->nodes.items[index]);
    return reply_with_nodes(request, &found, 1);
}
