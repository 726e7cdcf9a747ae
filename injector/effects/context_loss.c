#include "effects/context_loss.h"

#include "device/device.h"
#include "intercept/routes.h"
#include "rule.h"

/* Runtime codes, which the driver shares. A deferred error that is not sticky is negative. */
static atomic_int lost[DEVICE_LIMIT], deferred[DEVICE_LIMIT];
static atomic_bool may_be_lost;

/* The first error is the one that stays. */
static void set_once(atomic_int *state, int status)
{
    atomic_compare_exchange_strong(state, &(int){}, status);
    may_be_lost = true;
    routes_watch(WATCH_ALL);
}

void context_loss_begin(const struct call *call, int status)
{
    set_once(&lost[device_current()], function_is_cuda(call_function(call))
                                          ? status
                                          : catalog_libraries[LIBRARY_RUNTIME].fatal);
}

void context_loss_defer(int status, bool sticky)
{
    set_once(&deferred[device_current()], sticky ? status : -status);
}

int context_loss_coming(void)
{
    int status = may_be_lost ? deferred[device_current()] : 0;

    return status > 0 ? status : 0;
}

/* Such a copy returns only when it is done, although it is called asynchronous. */
static bool copies_to_pageable_memory(const struct call *call)
{
    constexpr int ATTRIBUTE_MEMORY_TYPE = 2;
    unsigned type = 0;

    switch (call->symbol->function) {
    case FN_cudaMemcpyAsync:
    case FN_cudaMemcpy2DAsync:
    case FN_cudaMemcpyFromSymbolAsync:
    case FN_cuMemcpyAsync:
    case FN_cuMemcpyDtoHAsync:
        return DEVICE_ASK(nullptr, FN_cuPointerGetAttribute, (uintptr_t)&type,
                          ATTRIBUTE_MEMORY_TYPE, call_integer(call, 0)) != 0;
    default:
        return false;
    }
}

/* A library's call may wait for a result, and the error can be there by then in any case. */
static bool meets_error(const struct call *call, int coming)
{
    uint64_t traits = call_function(call)->traits;

    return traits & (TRAIT_WAIT | TRAIT_BLOCKS | TRAIT_RESETS_DEVICE) ||
           (coming > 0 &&
            (traits & (TRAIT_COMPUTE | TRAIT_COLLECTIVE) || copies_to_pageable_memory(call)));
}

int context_loss_status(const struct call *call)
{
    const struct function *function = call_function(call);

    if (!may_be_lost || function->traits & TRAIT_NO_STATUS)
        return 0;

    /* Choosing a device works while its context is lost, but no longer once it has been reset. */
    if (call->symbol->function == FN_cudaSetDevice &&
        lost[call_integer(call, 0) % DEVICE_LIMIT] == STATUS_cudaErrorDevicesUnavailable)
        return STATUS_cudaErrorDevicesUnavailable;

    int device = device_current();
    int arrived = meets_error(call, deferred[device]) ? atomic_exchange(&deferred[device], 0) : 0;

    if (arrived > 0)
        set_once(&lost[device], arrived);

    int status = lost[device];

    /* A reset succeeds, but does not bring the device back. */
    if (status && function->traits & TRAIT_RESETS_DEVICE)
        lost[device] = STATUS_cudaErrorDevicesUnavailable;
    if (status == 0 && arrived == 0)
        return 0;
    if (function->when_lost != STATUS_STICKY)
        return function->when_lost;
    return status ? status : -arrived;
}

void context_loss_undo(void)
{
    if (!atomic_exchange(&may_be_lost, false))
        return;
    for (unsigned device = 0; device < DEVICE_LIMIT; device++)
        lost[device] = deferred[device] = 0;
}
