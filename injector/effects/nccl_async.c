#include "effects/nccl_async.h"

#include "base/notice.h"
#include "device/device.h"
#include "effects/failure.h"
#include "effects/nccl_blocking.h"
#include "effects/nccl_group.h"
#include "effects/nccl_stalls.h"
#include "effects/nccl_text.h"

#include <unistd.h>

static void hold_stream(const struct invocation *invocation, uint64_t communicator)
{
    int device = device_current();
    uint64_t stream;

    if (!call_stream(&invocation->call, &stream))
        return;
    DEVICE_ASK(invocation->entry->module, FN_ncclCommCuDevice, communicator, (uintptr_t)&device);
    if (!nccl_stalls_hold_stream(communicator, device, stream))
        notice("the device refuses to hold up the stream of %s, so only the communicator fails",
               function_name(call_function(&invocation->call)));
}

int nccl_async_fail(struct invocation *invocation, int error)
{
    const struct call *call = &invocation->call;
    bool is_poll = call->symbol->function == FN_ncclCommGetAsyncError;
    uint64_t communicator = nccl_communicator_of(call);

    if (is_poll)
        call_store(call, 1, error);
    if (error == STATUS_ncclInProgress)
        return is_poll ? 0 : (int)device_call(invocation);
    /* First, since a watchdog may abort as soon as it sees the error. */
    hold_stream(invocation, communicator);
    nccl_text_set(invocation, error, false);
    nccl_stalls_set_error(communicator, error);
    return 0;
}

void nccl_async_fail_init_all(struct invocation *invocation, int error)
{
    const uint64_t *communicators = call_pointer(&invocation->call, 0);

    /* A bad argument is found before any is made. */
    if (error == STATUS_ncclInvalidArgument || device_call(invocation) != 0)
        return;
    for (uint64_t index = 0; index < call_role(&invocation->call, ROLE_ACQUIRED_COUNT, 0); index++)
        nccl_stalls_set_error(communicators[index], error);
}

void nccl_async_hang(const struct call *call)
{
    while (call_function(call)->library != LIBRARY_NCCL)
        pause();
    nccl_stalls_hold_thread(nccl_communicator_of(call));
}

/* Whether the call ends the communicator's operations. */
static bool aborts(const struct call *call)
{
    constexpr int SHRINK_ABORT = 1;

    switch (call->symbol->function) {
    case FN_ncclCommAbort:
        return true;
    case FN_ncclCommRevoke:
        return call_integer(call, 1) == 0;
    case FN_ncclCommShrink:
        return call_integer(call, 5) & SHRINK_ABORT;
    default:
        return false;
    }
}

static bool answer_failed(struct invocation *invocation, uint64_t communicator, int *status)
{
    const struct call *call = &invocation->call;
    enum resource_kind released = call_function(call)->releases;
    int error = nccl_stalls_error(communicator);

    /* NCCL lets go of what a failed communicator holds without asking how it is. */
    if (error == 0 || (released && released != RESOURCE_COMMUNICATOR))
        return false;
    *status = 0;
    if (call->symbol->function == FN_ncclCommGetAsyncError)
        call_store(call, 1, error);
    else
        *status = failure_apply(invocation, error);
    return true;
}

bool nccl_async_answer(struct invocation *invocation, int *status)
{
    const struct call *call = &invocation->call;
    const struct function *function = call_function(call);

    if (function->library != LIBRARY_NCCL || function->traits & TRAIT_NO_STATUS)
        return false;

    uint64_t communicator = nccl_communicator_of(call);

    if (communicator && aborts(call))
        nccl_stalls_end(communicator);
    if (communicator && answer_failed(invocation, communicator, status))
        return true;
    if (function->traits & TRAIT_COLLECTIVE)
        nccl_group_join(communicator);
    if (function->releases == RESOURCE_COMMUNICATOR)
        nccl_blocking_forget(communicator);
    if (function->acquires != RESOURCE_COMMUNICATOR)
        return false;
    *status = (int)device_call(invocation);
    if (*status == 0 || *status == STATUS_ncclInProgress)
        nccl_blocking_note(call);
    return true;
}

void nccl_async_undo(void)
{
    nccl_stalls_end(0);
    nccl_text_undo();
}
