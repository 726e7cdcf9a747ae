#include "ledger/scopes.h"

#include "base/lock.h"
#include "base/process.h"

#include <stdlib.h>

struct capture {
    uint64_t stream;
    const struct site *site;
    struct capture *next;
};

static struct capture *_Atomic captures; /* changed under LOCK_LEDGER */
static thread_local uint64_t captured_stream;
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
    *capture = (struct capture){captured_stream, invocation->site, captures};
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
    if (found)
        announce(found->site, true);
    free(found);
}

void scopes_note(const struct invocation *invocation, int status)
{
    const struct function *function = call_function(&invocation->call);
    bool succeeded = status == 0 || function_says_pending(function, status);

    if (function->traits & TRAIT_BEGINS_CAPTURE && succeeded)
        capture_begin(invocation);
    else if (function->traits & TRAIT_ENDS_CAPTURE)
        capture_end(&invocation->call);
    else if (function == &catalog_functions[FN_ncclGroupStart] && succeeded && group_depth++ == 0)
        announce(group_site = invocation->site, false);
    else if (function->traits & TRAIT_ENDS_GROUP && group_depth > 0 && --group_depth == 0)
        announce(group_site, true);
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
