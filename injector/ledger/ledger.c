#include "ledger/ledger.h"

#include "base/lock.h"
#include "catalog_layouts.h"
#include "ledger/acquisition.h"
#include "ledger/holdings.h"
#include "ledger/release.h"
#include "ledger/scopes.h"
#include "stack/site.h"

static uint64_t bytes_reserved[DEVICE_LIMIT];
static bool runtime_has_used[DEVICE_LIMIT];

/* How CUmemAllocationProp starts. */
struct allocation_properties {
    int type, handle_types, location_type;
    unsigned location_id;
};

int ledger_device_of(const struct call *call, int current)
{
    const struct allocation_properties *properties;

    switch (call->symbol->function) {
    case FN_cuDevicePrimaryCtxRetain:
    case FN_cuDevicePrimaryCtxRelease:
    case FN_cuDevicePrimaryCtxReset:
        return (int)(call_integer(call, call->symbol->parameter_count - 1) % DEVICE_LIMIT);
    case FN_cuMemCreate:
        properties = call_pointer(call, 2);
        if (!properties)
            return current;
        return properties->location_type == VALUE_cudaMemLocationTypeDevice
                   ? (int)(properties->location_id % DEVICE_LIMIT)
                   : LEDGER_HOST;
    default:
        return current;
    }
}

void ledger_note(struct invocation *invocation, int status, int device)
{
    const struct function *function = call_function(&invocation->call);

    if (!function_changes_resources(function))
        return;

    int named = ledger_device_of(&invocation->call, device);
    bool is_pending = function_says_pending(function, status);

    if (is_pending)
        status = 0;
    device = (int)((unsigned)(named == LEDGER_HOST ? device : named) % DEVICE_LIMIT);
    if (function->acquires)
        site_of(invocation);
    if (function->library == LIBRARY_DRIVER)
        scopes_note_context(invocation, status);
    lock_take(LOCK_LEDGER);
    bytes_reserved[device] -= invocation->reserved_bytes;
    runtime_has_used[device] |= function->library == LIBRARY_RUNTIME;
    if (!function->acquires)
        release_note(invocation, status, device, runtime_has_used[device]);
    else if (status == 0)
        acquisition_note(invocation, device, named == LEDGER_HOST, is_pending);
    lock_release(LOCK_LEDGER);
}

bool ledger_reserve(struct invocation *invocation, int device, uint64_t cap_bytes)
{
    uint64_t bytes = call_size_bytes(&invocation->call);

    lock_take(LOCK_LEDGER);
    uint64_t used = holdings_device_bytes(device) + bytes_reserved[device];
    bool fits = used <= cap_bytes && bytes <= cap_bytes - used;

    invocation->reserved_bytes = fits ? bytes : 0;
    bytes_reserved[device] += invocation->reserved_bytes;
    lock_release(LOCK_LEDGER);
    return fits;
}

uint64_t ledger_last_order(void)
{
    return holdings_last_order();
}

uint64_t ledger_device_bytes(int device)
{
    return holdings_device_bytes(device);
}

/* Releases the lock under which `holding` was found. */
static bool hand_out(const struct holding *holding, struct resource *found)
{
    if (holding && found)
        *found = holding->resource;
    lock_release(LOCK_LEDGER);
    return holding != nullptr;
}

bool ledger_find(enum resource_kind kind, uint64_t handle, struct resource *found)
{
    lock_take(LOCK_LEDGER);
    return hand_out(holdings_find(kind, handle), found);
}

size_t ledger_leak_count(void)
{
    return holdings_leak_count();
}

bool ledger_find_leak(uint64_t after, size_t index, struct resource *found)
{
    lock_take(LOCK_LEDGER);
    return hand_out(holdings_find_leak(after, index), found);
}

void ledger_each(void (*visit)(const struct resource *resource, void *data), void *data)
{
    lock_take(LOCK_LEDGER);
    for (const struct holding *at = holdings_next(nullptr); at; at = holdings_next(at))
        visit(&at->resource, data);
    lock_release(LOCK_LEDGER);
}

void ledger_observe(ledger_observer *observer)
{
    holdings_observe(observer);
}
