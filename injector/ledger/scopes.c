#include "ledger/scopes.h"

#include "base/lock.h"
#include "base/process.h"

#include <stdlib.h>

struct capture {
    uint64_t stream;
    const struct site *site;
    bool has_graph;
    struct capture *next;
};

/* A level of a thread's stack of contexts. */
struct pushed_context {
    uint64_t context;
    const struct site *site;
    bool is_scope; /* not so for the push that making a context implies */
    struct pushed_context *below;
};

static struct capture *_Atomic captures; /* changed under LOCK_LEDGER */
static thread_local uint64_t captured_stream;
static thread_local bool capture_had_graph;
static thread_local struct pushed_context *top_context;
static thread_local unsigned group_depth;
static thread_local const struct site *group_site;
static void (*_Atomic current_observer)(const struct site *, bool);

static void announce(const struct site *site, bool has_ended)
{
    if (current_observer)
        current_observer(site, has_ended);
}

static void capture_begin(const struct invocation *invocation)
{
    struct capture *capture = process_allocate(sizeof *capture);

    call_stream(&invocation->call, &captured_stream);
    lock_take(LOCK_LEDGER);
    *capture = (struct capture){captured_stream, invocation->site,
                                symbol_find_resource(invocation->call.symbol, RESOURCE_GRAPH) >= 0,
                                captures};
    captures = capture;
    lock_release(LOCK_LEDGER);
    announce(invocation->site, false);
}

static void capture_end(const struct call *call)
{
    struct capture *found, *before = nullptr;
    uint64_t stream = 0;

    call_stream(call, &stream);
    captured_stream = 0;
    lock_take(LOCK_LEDGER);
    for (found = captures; found && found->stream != stream; found = found->next)
        before = found;
    if (found && before)
        before->next = found->next;
    else if (found)
        captures = found->next;
    lock_release(LOCK_LEDGER);
    capture_had_graph = found && found->has_graph;
    if (found)
        announce(found->site, true);
    free(found);
}

static void group_begin(const struct site *site)
{
    if (group_depth++ == 0)
        announce(group_site = site, false);
}

static void group_end(void)
{
    if (--group_depth == 0)
        announce(group_site, true);
}

void scopes_note(const struct invocation *invocation, int status)
{
    const struct function *function = call_function(&invocation->call);
    bool succeeded = status == 0 || function_says_pending(function, status);

    if (function->traits & TRAIT_BEGINS_CAPTURE && succeeded)
        capture_begin(invocation);
    else if (function->traits & TRAIT_ENDS_CAPTURE)
        capture_end(&invocation->call);
    else if (function == &catalog_functions[FN_ncclGroupStart] && succeeded)
        group_begin(invocation->site);
    else if (function->traits & TRAIT_ENDS_GROUP && group_depth > 0)
        group_end();
}

static void context_push(uint64_t context, const struct site *site, bool is_scope)
{
    struct pushed_context *pushed = process_allocate(sizeof *pushed);

    *pushed = (struct pushed_context){context, site, is_scope, top_context};
    top_context = pushed;
    if (is_scope)
        announce(site, false);
}

static void context_pop(void)
{
    struct pushed_context *popped = top_context;

    top_context = popped->below;
    if (popped->is_scope)
        announce(popped->site, true);
    free(popped);
}

static bool pops_context(const struct call *call)
{
    switch (call->symbol->function) {
    case FN_cuCtxPopCurrent:
        return true;
    case FN_cuCtxSetCurrent:
        return call_integer(call, 0) == 0;
    case FN_cuCtxDestroy:
        return call_integer(call, 0) == top_context->context;
    default:
        return false;
    }
}

void scopes_note_context(const struct invocation *invocation, int status)
{
    const struct call *call = &invocation->call;
    const struct function *function = call_function(call);
    bool is_push = function->traits & TRAIT_PUSHES_CONTEXT;

    if (status == 0 && (is_push || function->acquires == RESOURCE_CONTEXT))
        context_push(call_handle(call, 0), invocation->site, is_push);
    else if (top_context && pops_context(call))
        context_pop();
    else if (top_context && status == 0 && call->symbol->function == FN_cuCtxSetCurrent)
        top_context->context = call_integer(call, 0);
}

bool scopes_take_capture(uint64_t *stream)
{
    lock_take(LOCK_LEDGER);
    struct capture *taken = captures;

    if (taken)
        captures = taken->next;
    lock_release(LOCK_LEDGER);
    captured_stream = 0;
    if (!taken)
        return false;
    *stream = taken->stream;
    announce(taken->site, true);
    free(taken);
    return true;
}

bool scopes_capture_had_graph(void)
{
    return capture_had_graph;
}

unsigned scopes_group_depth(void)
{
    return group_depth;
}

uint64_t scopes_captured_stream(void)
{
    return captured_stream;
}

bool scopes_are_open(void)
{
    return captures || group_depth > 0;
}

void scopes_observe(void (*observer)(const struct site *begun_at, bool has_ended))
{
    current_observer = observer;
}
