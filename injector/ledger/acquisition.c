#include "ledger/acquisition.h"

#include "base/process.h"
#include "ledger/holdings.h"
#include "ledger/scopes.h"

constexpr int MAPPED_HANDLE_PARAMETER = 3;

/* A handle that the program has released lives on in its mappings. */
static struct backing *find_backing(uint64_t handle)
{
    const struct holding *at = holdings_find(RESOURCE_PHYSICAL_MEMORY, handle);

    if (at)
        return at->backing;
    for (at = holdings_next(nullptr); at; at = holdings_next(at))
        if (at->backing && at->backing->handle == handle)
            return at->backing;
    return nullptr;
}

static void give_memory(struct holding *holding, const struct call *call, bool is_on_host)
{
    const struct resource *resource = &holding->resource;
    uint64_t traits = holding->maker->traits;

    if (resource->kind == RESOURCE_MAPPING) {
        holding->backing = find_backing(call_integer(call, MAPPED_HANDLE_PARAMETER));
    } else if (call->symbol->function == FN_cuMemRetainAllocationHandle) {
        holding->backing = find_backing(resource->handle);
    } else if (resource->kind == RESOURCE_PHYSICAL_MEMORY) {
        holding->backing = process_allocate(sizeof *holding->backing);
        *holding->backing = (struct backing){.handle = resource->handle,
                                             .bytes = is_on_host ? 0 : resource->bytes,
                                             .device = resource->device};
    } else if (traits & TRAIT_ALLOC && !(traits & TRAIT_MANAGED) &&
               resource->kind != RESOURCE_PINNED_MEMORY) {
        holding->device_bytes = resource->bytes;
    }
}

static uint64_t acquired_handle(const struct call *call, uint64_t element, int device)
{
    int index = symbol_find_role(call->symbol, ROLE_ACQUIRED);

    if (call_function(call)->acquires == RESOURCE_PRIMARY_CONTEXT)
        return device;
    return element == 0 ? call_handle(call, index)
                        : ((const uint64_t *)call_pointer(call, index))[element];
}

void acquisition_note(struct invocation *invocation, int device, bool is_on_host, bool is_pending)
{
    const struct call *call = &invocation->call;
    const struct function *function = call_function(call);
    enum resource_kind kind = function->acquires;

    if (function->traits & TRAIT_ENDS_CAPTURE && scopes_capture_had_graph())
        return;
    for (uint64_t element = 0; element < call_role(call, ROLE_ACQUIRED_COUNT, 1); element++) {
        struct holding holding = {
            .resource = {.kind = kind,
                         .device = device,
                         .handle = acquired_handle(call, element, device),
                         .bytes = call_size_bytes(call),
                         .site = invocation->site,
                         .is_non_blocking = is_pending},
            .maker = function,
            .references = call_role(call, ROLE_REFERENCES, 1),
        };

        /* An allocation of no bytes gives NULL. Only these two are numbers that can be 0. */
        if (!holding.resource.handle && kind != RESOURCE_PLAN && kind != RESOURCE_PRIMARY_CONTEXT)
            continue;
        if (kind == RESOURCE_REGISTRATION || kind == RESOURCE_WINDOW)
            holding.communicator = call_integer(call, 0);
        give_memory(&holding, call, is_on_host);
        holdings_add(&holding, invocation);
    }
}
