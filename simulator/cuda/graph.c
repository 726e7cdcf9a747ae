#include "cuda/graph.h"

#include "state/adoption.h"
#include "state/monitor.h"

#include <stdlib.h>

static void dispose_node(void *object)
{
    struct node *node = object;

    handle_list_clear(&node->after);
    free(node->work);
}

static void dispose_graph(void *object)
{
    struct graph *graph = object;

    for (size_t index = 0; index < graph->nodes.count; index++)
        object_destroy(graph_node(graph, index));
    handle_list_clear(&graph->nodes);
}

struct graph *graph_create(uint64_t handle, enum resource_kind kind)
{
    struct graph *graph = object_create_as(handle, kind, sizeof *graph, nullptr);

    graph->object.dispose = dispose_graph;
    return graph;
}

bool graph_holds(const struct graph *graph, const uint64_t *nodes, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        const struct node *node = nodes ? object_find(nodes[index], OBJECT_NODE) : nullptr;

        if (!node || node->graph != graph)
            return false;
    }
    return true;
}

void node_set_work(struct node *node, const struct work *work)
{
    struct work *before = node->work;

    node->work = heap_copy(work, work->size);
    free(before);
}

struct node *graph_add(struct graph *graph, const struct work *work, const uint64_t *after,
                       size_t count)
{
    struct node *node = object_create(OBJECT_NODE, sizeof *node, nullptr);

    node->object.dispose = dispose_node;
    node->graph = graph;
    node_set_work(node, work);
    for (size_t index = 0; index < count; index++)
        if (graph_holds(graph, &after[index], 1))
            handle_list_append(&node->after, after[index]);
    handle_list_append(&graph->nodes, node->object.handle);
    return node;
}

static void reset_marks(struct graph *graph)
{
    for (size_t index = 0; index < graph->nodes.count; index++) {
        struct node *node = graph_node(graph, index);

        node->is_marked = false;
        node->clone = 0;
    }
}

void graph_mark_ancestors(struct graph *graph, const struct handle_list *nodes)
{
    struct handle_list stack = {};

    reset_marks(graph);
    handle_list_merge(&stack, nodes->items, nodes->count);
    while (stack.count > 0) {
        struct node *node = object_find(stack.items[--stack.count], OBJECT_NODE);

        if (!node || node->is_marked)
            continue;
        node->is_marked = true;
        for (size_t index = 0; index < node->after.count; index++)
            handle_list_append(&stack, node->after.items[index]);
    }
    handle_list_clear(&stack);
}

/* Clones `node` if its dependencies have clones. If not, pushes those that lack one. */
static bool try_clone(struct node *node, struct graph *clone, struct handle_list *stack)
{
    struct handle_list after = {};
    size_t height = stack->count;

    for (size_t index = 0; index < node->after.count; index++) {
        const struct node *before = object_find(node->after.items[index], OBJECT_NODE);

        handle_list_append(before->clone ? &after : stack,
                           before->clone ? before->clone : before->object.handle);
    }
    if (stack->count == height) {
        struct node *copy = graph_add(clone, node->work, after.items, after.count);

        copy->original = node->object.handle;
        node->clone = copy->object.handle;
    }
    handle_list_clear(&after);
    return stack->count == height;
}

struct graph *graph_clone(struct graph *graph, enum resource_kind kind)
{
    struct graph *clone = graph_create(0, kind);
    struct handle_list stack = {};

    if (graph->object.adopted)
        adoption_miss();
    reset_marks(graph);
    for (size_t index = graph->nodes.count; index-- > 0;)
        handle_list_append(&stack, graph->nodes.items[index]);
    while (clone && stack.count > 0) {
        struct node *node = object_find(stack.items[stack.count - 1], OBJECT_NODE);

        if (node->clone || try_clone(node, clone, &stack)) {
            stack.count--;
        } else if (node->is_marked) { /* it depends on itself */
            object_destroy(clone);
            clone = nullptr;
        }
        node->is_marked = true;
    }
    handle_list_clear(&stack);
    return clone;
}

struct node *graph_find_clone(const struct graph *clone, uint64_t original)
{
    const struct node *source = object_find(original, OBJECT_NODE);
    struct node *node = source ? object_find(source->clone, OBJECT_NODE) : nullptr;

    if (node && node->graph == clone)
        return node;
    for (size_t index = 0; clone && index < clone->nodes.count; index++) {
        node = graph_node(clone, index);
        if (node->original == original)
            return node;
    }
    return nullptr;
}

constexpr int TO_CHANGE = 1;
constexpr int TO_CHANGE_EXECUTABLE = 2;
constexpr int TO_ADD = 4;

unsigned node_first_parameter(const struct request *request)
{
    const struct parameter *first = request_parameter(request, 0);

    if (first->kind == PARAMETER_OUTPUT)
        return TO_ADD;
    return first->resource == RESOURCE_GRAPH_EXEC ? TO_CHANGE_EXECUTABLE : TO_CHANGE;
}

static int add_node(struct request *request, const struct work *work)
{
    struct graph *graph = object_find(argument(request, 1), RESOURCE_GRAPH);
    const uint64_t *after = argument_pointer(request, 2);
    uint64_t count = argument(request, 3);

    if (!argument(request, 0) || !graph || !graph_holds(graph, after, count))
        return INVALID_VALUE;
    return reply(request, 0, graph_add(graph, work, after, count)->object.handle);
}

int node_place(struct request *request, const struct work *work)
{
    unsigned form = node_first_parameter(request);
    uint64_t first = argument(request, 0);
    struct node *node;

    if (form == TO_ADD)
        return add_node(request, work);
    if (form == TO_CHANGE)
        node = object_find(first, OBJECT_NODE);
    else
        node = graph_find_clone(object_find(first, RESOURCE_GRAPH_EXEC), argument(request, 1));
    if (!node || node->work->node_type != work->node_type)
        return INVALID_VALUE;
    node_set_work(node, work);
    return 0;
}
