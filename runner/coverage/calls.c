#include "coverage/calls.h"

#include "catalog.h"
#include "coverage/call_graph.h"
#include "coverage/own_modules.h"
#include "model/intern.h"

#include <inttypes.h>
#include <string.h>

/* How many of a library's functions may lie between the user's line and the GPU call. */
constexpr int ROUTE_DEPTH_LIMIT = 64;

/* A way from the start of a function to a GPU call, on which the user has no frame. */
struct route {
    const struct function *function;
    const struct route *inner; /* where it goes on from `address`; NULL at the GPU call itself */
    struct code_address address;
    unsigned depth;
    struct gpu_call *tail_call; /* the user's own, which as a jump leaves no frame */
};

struct search {
    struct symbols *symbols;
    struct sweep *sweep;
    GPtrArray *routes;      /* owns them all */
    GHashTable *by_name;    /* a function of an earlier module, to an array of its routes */
    GHashTable *calls;      /* line and GPU function, to its struct gpu_call */
    GHashTable *tail_calls; /* instruction and GPU function, to the call that it hides */

    /* Of the module in hand. */
    const char *path;
    GHashTable *callers; /* a function's start, to an array of the edges that lead there */
    GHashTable *visited; /* a function's start and a tail call */
    GQueue pending;      /* struct step */
};

struct step {
    const struct edge *edge;
    const struct route *route; /* of its callee */
};

static void table_append(GHashTable *table, const void *key, const void *item)
{
    if (!g_hash_table_contains(table, key))
        g_hash_table_insert(table, (void *)key, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(table, key), (void *)item);
}

static GHashTable *table_of_arrays(void)
{
    return g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)g_ptr_array_unref);
}

static GHashTable *table_by_text(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
}

static const struct route *route_keep(struct search *search, struct route route)
{
    g_ptr_array_add(search->routes, g_memdup2(&route, sizeof route));
    return search->routes->pdata[search->routes->len - 1];
}

static void step_add(struct search *search, const struct edge *edge, const struct route *route)
{
    g_queue_push_tail(&search->pending,
                      g_memdup2(&(struct step){edge, route}, sizeof(struct step)));
}

/* Notes that the function that holds `edge` has `route`, so that its callers are looked at. */
static void route_offer(struct search *search, const struct edge *edge, struct route route)
{
    if (route.depth >= ROUTE_DEPTH_LIMIT ||
        !g_hash_table_add(search->visited,
                          g_strdup_printf("%" PRIx64 " %p", edge->caller, (void *)route.tail_call)))
        return;

    const struct route *kept = route_keep(search, route);
    const GPtrArray *callers = g_hash_table_lookup(search->callers, GSIZE_TO_POINTER(edge->caller));

    table_append(search->by_name, intern(edge->caller_name), kept);
    for (unsigned i = 0; callers && i < callers->len; i++)
        step_add(search, callers->pdata[i], kept);
}

/* The stack that a call along `route` would have, which is named as a site's is. */
static GPtrArray *route_stack(struct symbols *symbols, const struct route *route)
{
    struct code_address addresses[ROUTE_DEPTH_LIMIT];
    unsigned count = route->depth;

    for (; route->inner; route = route->inner)
        addresses[route->depth - 1] = route->address;
    return symbols_stack(symbols, addresses, count);
}

static struct gpu_call *call_add(struct search *search, const struct frame *frame,
                                 const char *function)
{
    g_autofree char *key = g_strdup_printf("%s:%d %s", frame->file, frame->line, function);
    struct gpu_call *call = g_hash_table_lookup(search->calls, key);

    if (!call) {
        call = sweep_add_call(search->sweep);
        call->function = g_strdup(function);
        call->stack = stack_new();
        stack_add(call->stack, frame);
        g_hash_table_insert(search->calls, g_steal_pointer(&key), call);
    }
    return call;
}

static char *instruction_key(const char *module, uint64_t offset, const char *function)
{
    return g_strdup_printf("%s+%" PRIx64 " %s", module, offset, function);
}

/* If an instruction may hide either of two calls, nothing says which ran, and neither is credited.
 */
static void tail_call_note(struct search *search, const struct edge *edge, struct gpu_call *call)
{
    g_autofree char *module = g_path_get_basename(search->path);
    char *key = instruction_key(module, edge->end - 1, call->function);
    void *known;
    bool is_ambiguous =
        g_hash_table_lookup_extended(search->tail_calls, key, nullptr, &known) && known != call;

    g_hash_table_insert(search->tail_calls, key, is_ambiguous ? nullptr : call);
}

static void step_take(struct search *search, const struct edge *edge, const struct route *inner)
{
    if (inner->tail_call) {
        if (edge->is_jump)
            route_offer(search, edge, *inner);
        else
            tail_call_note(search, edge, inner->tail_call);
        return;
    }

    struct route route = {
        inner->function, inner, {search->path, edge->end, false}, .depth = inner->depth + 1};
    g_autoptr(GPtrArray) stack = route_stack(search->symbols, &route);
    const struct frame *frame = stack_user_frame(stack);

    if (!frame || frame->foreign) {
        route_offer(search, edge, route);
    } else if (frame->file && frame->line > 0) {
        route.tail_call = call_add(search, frame, function_name(route.function));
        if (edge->is_jump)
            route_offer(search, edge, route);
    }
}

static void edge_start(struct search *search, const struct edge *edge)
{
    /* From CUDA 13, nvcc's stubs call the launch by way of a glue function of the same name. */
    size_t glue = g_str_has_prefix(edge->callee_name, "__cudaLaunchKernel") ? strlen("__") : 0;
    const struct symbol *symbol = catalog_find_symbol(edge->callee_name + glue, CUDA_13);

    if (symbol) {
        const struct function *function = symbol_function(symbol);

        if (!(function->traits & (TRAIT_UNLISTED | TRAIT_NO_STATUS | TRAIT_CANNOT_FAIL)))
            step_add(search, edge, route_keep(search, (struct route){.function = function}));
    } else if (edge->callee) {
        table_append(search->callers, GSIZE_TO_POINTER(edge->callee), edge);
    } else {
        const GPtrArray *routes = g_hash_table_lookup(search->by_name, intern(edge->callee_name));

        for (unsigned i = 0; routes && i < routes->len; i++)
            step_add(search, edge, routes->pdata[i]);
    }
}

static void module_search(struct search *search, const char *path)
{
    g_autoptr(GArray) edges = call_graph_read(symbols_module(search->symbols, path));
    g_autoptr(GHashTable) callers = table_of_arrays();
    g_autoptr(GHashTable) visited = table_by_text();

    search->path = path;
    search->callers = callers;
    search->visited = visited;
    for (unsigned i = 0; i < edges->len; i++)
        edge_start(search, &g_array_index(edges, struct edge, i));
    for (struct step *step; (step = g_queue_pop_head(&search->pending)); g_free(step))
        step_take(search, step->edge, step->route);
}

static void credit_tail_calls(const struct search *search)
{
    for (unsigned i = 0; i < search->sweep->sites->len; i++) {
        const struct site *site = search->sweep->sites->pdata[i];
        const struct frame *frame = stack_user_frame(site->stack);
        g_autofree char *key = frame && frame->module
                                   ? instruction_key(frame->module, frame->offset, site->function)
                                   : nullptr;
        struct gpu_call *call = key ? g_hash_table_lookup(search->tail_calls, key) : nullptr;

        if (call)
            g_ptr_array_add(call->sites, g_strdup(site->id));
    }
}

void calls_find(struct symbols *symbols, struct sweep *sweep)
{
    g_autoptr(GPtrArray) paths = own_modules_list(symbols, sweep);
    g_autoptr(GPtrArray) routes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_name = table_of_arrays();
    g_autoptr(GHashTable) calls = table_by_text();
    g_autoptr(GHashTable) tail_calls = table_by_text();
    struct search search = {symbols, sweep, routes, by_name, calls, .tail_calls = tail_calls};

    for (unsigned i = 0; i < paths->len; i++)
        module_search(&search, paths->pdata[i]);
    credit_tail_calls(&search);
}
