#include "fork/takeover.h"

#include "device/device.h"
#include "device/last_error.h"
#include "fork/channel.h"
#include "fork/questions.h"
#include "ledger/ledger.h"
#include "ledger/scopes.h"
#include "simulator.h"
#include "stack/site.h"

static int device, device_count;
static bool has_context, fails_allocation;
static uint64_t parent_bytes;

static void find_other_device(const struct resource *resource, void *is_found)
{
    *(bool *)is_found |= resource->device != device;
}

const char *takeover_prepare(const struct function *failing)
{
    bool uses_other_device = false;

    if (scopes_are_open())
        return "an open capture or group";
    device = device_current();
    ledger_each(find_other_device, &uses_other_device);
    if (uses_other_device)
        return "a second device";
    if (DEVICE_ASK(nullptr, FN_cuDeviceGetCount, (uintptr_t)&device_count) != 0)
        device_count = 1;
    has_context = device_has_context();
    fails_allocation = failing->traits & TRAIT_ALLOC;
    parent_bytes = ledger_device_bytes(device);
    if (has_context && DEVICE_ASK(nullptr, FN_cuCtxSynchronize, 0) != 0)
        return "a device that has failed";
    last_error_set_all_aside();
    return nullptr;
}

static void adopt(const struct resource *resource, void *)
{
    const struct function *maker = site_function(resource->site);

    simulator_adopt(&(struct simulator_resource){
        .kind = resource->kind,
        .handle = resource->handle,
        .size_bytes = resource->bytes,
        .device = resource->device,
        .managed = maker && maker->traits & TRAIT_MANAGED,
    });
}

/* Without a context, the parent would answer otherwise than the trial's device, or would make one.
 */
static bool ask_parent(const struct invocation *invocation)
{
    const struct call *call = &invocation->call;
    enum function_id function = call->symbol->function;

    if (!(call_function(call)->traits & TRAIT_ASKS_CARD) || !has_context ||
        device_current() != device || !questions_ask(invocation))
        return false;
    if (function == FN_cudaMemGetInfo || function == FN_cuMemGetInfo)
        call_store(call, 0, call_load(call, 0) + parent_bytes - ledger_device_bytes(device));
    return true;
}

static uint64_t takeover_call(struct invocation *invocation)
{
    const struct function *function = call_function(&invocation->call);
    bool has_status = !(function->traits & (TRAIT_NO_STATUS | TRAIT_LAST_ERROR));
    uint64_t result = 0;

    /* The libraries tidy up at exit, with handles that the ledger never saw. */
    if (invocation->nested && function->library == LIBRARY_DRIVER &&
        !(function->traits & TRAIT_ERROR_TEXT))
        return STATUS_CUDA_ERROR_NOT_INITIALIZED;
    if (ask_parent(invocation))
        return 0;
    /* No kernel runs here, so none would crash on the memory that it never got. */
    if (fails_allocation && (function->traits & (TRAIT_LAUNCH | TRAIT_COMPUTE)))
        channel_abandon("the real device, for a kernel after a failed allocation", "");

    bool is_declined = simulator_call(&invocation->call, &result) == SIMULATOR_DECLINED;

    if (is_declined && function->library != LIBRARY_DRIVER)
        result = hook_forward(&invocation->entry->hook, invocation->call.words);
    if (simulator_missed_data() || (is_declined && function->library == LIBRARY_DRIVER) ||
        (has_status && (uint32_t)result != 0))
        channel_abandon("the real device, for ", function_name(function));
    return result;
}

void takeover_begin(void)
{
    simulator_start(device_count, false);
    simulator_adopt_thread(device);
    ledger_each(adopt, nullptr);
    device_replace(takeover_call);
}

void takeover_join(void)
{
    simulator_adopt_thread(device);
}
