/* Graphs of work. An executable graph is a clone whose nodes are in an order that can be run. */
#pragma once

#include "request.h"
#include "state/handle_list.h"
#include "state/object.h"
#include "state/queue.h"

struct node {
    struct object object;
    struct graph *graph;
    struct work *work;
    struct handle_list after; /* its dependencies */
    uint64_t original;        /* the node that it is a clone of */
    uint64_t clone;           /* its latest clone */
    bool is_disabled;
    bool is_marked;
};

struct graph {
    struct object object;
    struct handle_list nodes;
    bool is_capturing;
    uint64_t flags;
};

/* A RESOURCE_GRAPH or RESOURCE_GRAPH_EXEC under `handle`, or under a fresh one if that is 0. */
struct graph *graph_create(uint64_t handle, enum resource_kind kind);

static inline struct node *graph_node(const struct graph *graph, size_t index)
{
    return object_find(graph->nodes.items[index], OBJECT_NODE);
}

/* Whether all these are nodes of `graph`. */
bool graph_holds(const struct graph *graph, const uint64_t *nodes, size_t count);

/* Adds a node with a copy of `work`. */
struct node *graph_add(struct graph *graph, const struct work *work, const uint64_t *after,
                       size_t count);

/* Marks `nodes` and all that they depend on, and unmarks the rest. */
void graph_mark_ancestors(struct graph *graph, const struct handle_list *nodes);

/* NULL if `graph` has a cycle. The nodes of the clone follow their dependencies. */
struct graph *graph_clone(struct graph *graph, enum resource_kind kind);

/* The node of `clone` that was made from `original`, or NULL. */
struct node *graph_find_clone(const struct graph *clone, uint64_t original);

void node_set_work(struct node *node, const struct work *work);

/* A node is described in three forms of call: to add it, to change it, and to change it in an
 * executable graph. This is the index of the first argument of the description. */
unsigned node_first_parameter(const struct request *request);

/* Does with `work` what the form of the call asks. Returns a status. */
int node_place(struct request *request, const struct work *work);
