#include "effects/nccl_group.h"

#include "device/device.h"
#include "ledger/scopes.h"

static thread_local int group_error;

void nccl_group_spoil(struct invocation *invocation, int status)
{
    const struct function *function = call_function(&invocation->call);
    bool joins_group =
        function->traits & TRAIT_COLLECTIVE || function->acquires == RESOURCE_COMMUNICATOR;

    if (scopes_group_depth() == 0 || invocation->nested ||
        !(joins_group || function->traits & TRAIT_ENDS_GROUP))
        return;
    group_error = status;
    /* A NULL communicator spoils the real group in just the way that any failure does. */
    DEVICE_ASK(invocation->entry->module, FN_ncclAllReduce, 0);
    if (function->traits & TRAIT_ENDS_GROUP)
        device_call(invocation);
}

int nccl_group_end(int status)
{
    int error = group_error;

    if (scopes_group_depth() > 0)
        return status;
    group_error = 0;
    return error ? error : status;
}
