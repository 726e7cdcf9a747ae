#include "ledger/release.h"

#include "ledger/holdings.h"

constexpr int USER_OBJECT_MOVE = 1;

struct release {
    struct invocation *invocation;
    int device;
    enum ledger_change change;  /* of what the call names */
    enum ledger_change follows; /* of what ends with that */
};

static bool dies_with_context(const struct holding *holding)
{
    switch (holding->resource.kind) {
    case RESOURCE_DEVICE_MEMORY:
        return !(holding->maker->traits & TRAIT_STREAM_ORDERED);
    case RESOURCE_PINNED_MEMORY:
    case RESOURCE_REGISTERED_MEMORY:
    case RESOURCE_IPC_MEMORY:
    case RESOURCE_EXTERNAL_MEMORY:
    case RESOURCE_EXTERNAL_SEMAPHORE:
    case RESOURCE_GRAPHICS:
    case RESOURCE_PLAN_MEMORY:
    case RESOURCE_ARRAY:
    case RESOURCE_TEXTURE:
    case RESOURCE_SURFACE:
    case RESOURCE_STREAM:
    case RESOURCE_EVENT:
        return true;
    default:
        return false;
    }
}

/* The ledger does not know contexts apart, so it takes whatever came after `context`. */
static void end_context(const struct release *release, const struct holding *context)
{
    for (struct holding *at = holdings_next(context), *next; at; at = next) {
        bool is_module = context && at->resource.kind == RESOURCE_MODULE;

        next = holdings_next(at);
        if (at->resource.device == (context ? context->resource.device : release->device) &&
            (is_module || dies_with_context(at)))
            holdings_end(at, release->follows, release->invocation);
    }
}

static void end_registrations(const struct release *release, const struct holding *communicator)
{
    for (struct holding *at = holdings_next(communicator), *next; at; at = next) {
        next = holdings_next(at);
        if (at->communicator == communicator->resource.handle)
            holdings_end(at, release->follows, release->invocation);
    }
}

static void end_mappings(const struct release *release, uint64_t start, uint64_t bytes)
{
    struct holding *at = holdings_find(RESOURCE_MAPPING, start), *next;

    if (at && at->resource.bytes == bytes) {
        holdings_end(at, release->change, release->invocation);
        return;
    }
    for (at = holdings_next(nullptr); at; at = next) {
        next = holdings_next(at);
        if (at->resource.kind == RESOURCE_MAPPING && at->resource.handle - start < bytes)
            holdings_end(at, release->change, release->invocation);
    }
}

static void end_references(const struct release *release, uint64_t object)
{
    uint64_t left = call_role(&release->invocation->call, ROLE_REFERENCES, 1);
    struct holding *at;

    while (left > 0 && (at = holdings_find(RESOURCE_USER_OBJECT, object))) {
        if (at->references > left) {
            at->references -= left;
            return;
        }
        left -= at->references;
        holdings_end(at, release->change, release->invocation);
    }
}

/* The newest retain goes first, so that the oldest marks where the context began. */
static void end_retain(const struct release *release, bool runtime_holds_context)
{
    struct holding *oldest = holdings_find(RESOURCE_PRIMARY_CONTEXT, release->device);
    struct holding *newest = holdings_find_newest(RESOURCE_PRIMARY_CONTEXT, release->device);

    if (!newest)
        return;
    if (newest == oldest && !runtime_holds_context)
        end_context(release, oldest);
    holdings_end(newest, release->change, release->invocation);
}

static void end_one(const struct release *release, enum resource_kind kind, uint64_t handle)
{
    struct holding *holding = holdings_find(kind, handle);

    /* cudaFree also takes pinned memory. */
    if (!holding && kind == RESOURCE_DEVICE_MEMORY && release->change == LEDGER_RELEASED)
        holding = holdings_find(RESOURCE_PINNED_MEMORY, handle);
    if (!holding)
        return;
    if (kind == RESOURCE_CONTEXT)
        end_context(release, holding);
    if (kind == RESOURCE_COMMUNICATOR)
        end_registrations(release, holding);
    holdings_end(holding, release->change, release->invocation);
}

/* A graph may take the program's references for its own. */
static bool moves_references(const struct call *call)
{
    return symbol_find_role(call->symbol, ROLE_REFERENCES) >= 0 &&
           call_integer(call, call->symbol->parameter_count - 1) & USER_OBJECT_MOVE;
}

void release_note(struct invocation *invocation, int status, int device, bool runtime_holds_context)
{
    const struct call *call = &invocation->call;
    const struct function *function = call_function(call);
    struct release release = {invocation, device, status ? LEDGER_RELEASE_FAILED : LEDGER_RELEASED,
                              status ? LEDGER_RELEASE_FAILED : LEDGER_CONTEXT_GONE};

    if (!function->releases) {
        release.follows = LEDGER_RESET;
        if (status == 0 && function->traits & TRAIT_RESETS_DEVICE)
            end_context(&release, nullptr);
        else if (status == 0 && moves_references(call))
            end_references(&release, call_integer(call, 1));
        return;
    }

    uint64_t handle = call_handle(call, symbol_find_role(call->symbol, ROLE_RELEASED));

    if (function->releases == RESOURCE_MAPPING)
        end_mappings(&release, handle, call_size_bytes(call));
    else if (function->releases == RESOURCE_USER_OBJECT)
        end_references(&release, handle);
    else if (function->releases == RESOURCE_PRIMARY_CONTEXT)
        end_retain(&release, runtime_holds_context);
    else
        end_one(&release, function->releases, handle);
}
