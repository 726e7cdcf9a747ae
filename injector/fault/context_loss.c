#include "fault/context_loss.h"

#include "configuration.h"
#include "device.h"

/* Runtime codes, which the driver shares. A deferred error that is not sticky is negative. */
static atomic_int lost[DEVICE_LIMIT], deferred[DEVICE_LIMIT];
static atomic_bool may_be_lost;

static bool is_cuda(const struct function *function)
{
    return function->library == LIBRARY_RUNTIME || function->library == LIBRARY_DRIVER;
}

/* The first error is the one that stays. */
static void set_once(atomic_int *state, int status)
{
    atomic_compare_exchange_strong(state, &(int){0}, status);
    may_be_lost = true;
    configuration_ask(WATCH_ALL);
}

void context_loss_begin(const struct call *call, int status)
{
    set_once(&lost[device_current()],
             is_cuda(call_function(call)) ? status : catalog_libraries[LIBRARY_RUNTIME].fatal);
}

void context_loss_defer(int status, bool sticky)
{
    set_once(&deferred[device_current()], sticky ? status : -status);
}

static int status_when_lost(const struct function *function, int status)
{
    if (is_cuda(function))
        return function->traits & TRAIT_SURVIVES_LOSS ? 0 : status;
    if (function->traits & TRAIT_CANNOT_START_WHEN_LOST)
        return function_library(function)->bad_handle;
    if (!(function->traits & TRAIT_NEEDS_CONTEXT))
        return 0;
    return function->traits & TRAIT_COPY ? function->errors[0] : function_library(function)->fatal;
}

int context_loss_status(const struct call *call)
{
    const struct function *function = call_function(call);

    if (!may_be_lost || function->traits & TRAIT_NO_STATUS)
        return 0;

    int device = device_current();
    int arrived = function->traits & (TRAIT_WAIT | TRAIT_BLOCKS | TRAIT_RESETS_DEVICE)
                      ? atomic_exchange(&deferred[device], 0)
                      : 0;

    if (arrived > 0)
        set_once(&lost[device], arrived);

    int status = lost[device];

    /* A reset succeeds, but does not bring the device back. */
    if (status && function->traits & TRAIT_RESETS_DEVICE)
        lost[device] = STATUS_cudaErrorDevicesUnavailable;
    return status || arrived ? status_when_lost(function, status ? status : -arrived) : 0;
}

void context_loss_undo(void)
{
    if (!atomic_exchange(&may_be_lost, false))
        return;
    for (unsigned device = 0; device < DEVICE_LIMIT; device++)
        lost[device] = deferred[device] = 0;
}
