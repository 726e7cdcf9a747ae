#include "rules/shortage.h"

#include "stack/python_frames.h"
#include "stack/python_stack.h"
#include "stack/site.h"

enum { DEVICE_MEMORY = 1, PINNED_MEMORY = 2 };

/* No allocator tries this often before it gives up. */
constexpr int MAX_ATTEMPTS = 16;

/* The request for memory that the calling thread's allocator is still trying to serve. */
static thread_local struct {
    uint64_t serial; /* of the rule that failed it; 0 once it is over */
    unsigned kind, attempts;
    uint64_t python_stack;
    uint64_t failed_places[MAX_ATTEMPTS];
} request;

static unsigned kind_of(const struct function *function)
{
    return function->acquires == RESOURCE_PINNED_MEMORY ? PINNED_MEMORY : DEVICE_MEMORY;
}

/* Some functions only take another handle to memory that is already there. */
static bool takes_memory(const struct function *function)
{
    return function->traits & TRAIT_ALLOC &&
           (function->acquires != RESOURCE_PHYSICAL_MEMORY || function->traits & TRAIT_SIZED);
}

void shortage_clear(struct shortage *shortage)
{
    static _Atomic uint64_t last_serial;

    shortage->kinds = 0;
    shortage->serial = ++last_serial;
}

void shortage_add_functions(struct function_set *functions)
{
    for (unsigned function = 0; function < FUNCTION_COUNT; function++)
        if (takes_memory(&catalog_functions[function]))
            function_set_add(functions, function);
}

static uint64_t place_of(struct invocation *invocation)
{
    const uintptr_t *frames;
    size_t count = site_frames(site_native_of(invocation), &frames);

    return python_stack_native_place(frames, count);
}

void shortage_begin(struct shortage *shortage, unsigned options, struct invocation *invocation)
{
    unsigned kind = kind_of(call_function(&invocation->call));

    if (options & OPTION_STAYS)
        shortage->kinds |= kind;
    if (options & OPTION_RETRIES)
        request = (typeof(request)){
            shortage->serial, kind, 1, python_frames_key(), {place_of(invocation)}};
}

/* An allocator retries from other places in its own code, while Python stands still. Once a place
 * comes again, the error has reached a loop of the user's, and this is a new request. */
static bool is_retry(struct invocation *invocation)
{
    uint64_t place = place_of(invocation);
    bool is_same_request = request.python_stack && request.python_stack == python_frames_key() &&
                           request.attempts < MAX_ATTEMPTS;

    for (unsigned attempt = 0; attempt < request.attempts; attempt++)
        is_same_request &= request.failed_places[attempt] != place;
    if (is_same_request)
        request.failed_places[request.attempts++] = place;
    else
        request.serial = 0;
    return is_same_request;
}

bool shortage_holds(const struct shortage *shortage, struct invocation *invocation)
{
    const struct function *function = call_function(&invocation->call);
    unsigned kind = kind_of(function);

    if (!takes_memory(function) ||
        (function->traits & TRAIT_SIZED && call_size_bytes(&invocation->call) == 0))
        return false;
    return shortage->kinds & kind ||
           (request.serial == shortage->serial && request.kind == kind && is_retry(invocation));
}
