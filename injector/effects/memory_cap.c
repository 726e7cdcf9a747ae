#include "effects/memory_cap.h"

#include "base/notice.h"
#include "base/process.h"
#include "catalog_layouts.h"
#include "device/device.h"
#include "ledger/ledger.h"

#include <inttypes.h>
#include <sys/param.h>

static uint64_t free_bytes(int device)
{
    uint64_t cap = process_settings.memory_bytes;

    return cap - MIN(cap, ledger_device_bytes(device));
}

int memory_cap_reserve(struct invocation *invocation)
{
    static atomic_bool is_said;
    const struct call *call = &invocation->call;
    const struct function *function = call_function(call);
    bool is_on_device = function->acquires == RESOURCE_DEVICE_MEMORY ||
                        function->acquires == RESOURCE_PHYSICAL_MEMORY;

    if (process_settings.memory_bytes == 0 || !is_on_device || function->traits & TRAIT_MANAGED)
        return 0;

    int device = ledger_device_of(call, device_current());

    if (device == LEDGER_HOST || ledger_reserve(invocation, device, process_settings.memory_bytes))
        return 0;
    if (!atomic_exchange(&is_said, true))
        notice("%s of %" PRIu64 " bytes fails, as %" PRIu64 " of FAULT_MEMORY's %" PRIu64
               " are free",
               function_name(function), call_size_bytes(call), free_bytes(device),
               process_settings.memory_bytes);
    return function_library(function)->oom;
}

static void lower(const struct call *call, unsigned index, uint64_t limit)
{
    call_store(call, index, MIN(call_load(call, index), limit));
}

void memory_cap_correct_answer(const struct call *call)
{
    uint64_t cap = process_settings.memory_bytes;

    if (cap == 0)
        return;
    if (call->symbol->function == FN_cudaGetDeviceProperties) {
        uint64_t *total = (uint64_t *)((char *)call_pointer(call, 0) +
                                       OFFSET_cudaDeviceProp_totalGlobalMem(CUDA_13));

        *total = MIN(*total, cap);
    } else if (call->symbol->function == FN_cuDeviceTotalMem) {
        lower(call, 0, cap);
    } else {
        lower(call, 0, free_bytes(device_current()));
        lower(call, 1, cap);
    }
}
