#include "effects/context_loss.h"

#include "device/device.h"
#include "intercept/routes.h"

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
    atomic_compare_exchange_strong(state, &(int){}, status);
    may_be_lost = true;
    routes_watch(WATCH_ALL);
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
    int arrived = function->traits & (TRAIT_WAIT | TRAIT_BLOCKS | TRAIT_RESETS_DEVICE)
                      ? atomic_exchange(&deferred[device], 0)
                      : 0;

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
