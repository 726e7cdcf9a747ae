#include "fault/nccl_group.h"

#include "device.h"

static thread_local unsigned depth;
static thread_local int group_error;

static bool ends_group(const struct call *call)
{
    return call->symbol->function == FN_ncclGroupEnd ||
           call->symbol->function == FN_ncclGroupSimulateEnd;
}

void nccl_group_spoil(struct invocation *invocation, int status)
{
    const struct call *call = &invocation->call;
    const struct function *function = call_function(call);
    bool joins_group =
        function->traits & TRAIT_COLLECTIVE || function->acquires == RESOURCE_COMMUNICATOR;

    if (depth == 0 || invocation->nested || !(joins_group || ends_group(call)))
        return;
    group_error = status;
    /* A NULL communicator spoils the real group in just the way that any failure does. */
    DEVICE_ASK(invocation->entry->module, FN_ncclAllReduce, 0);
    if (ends_group(call))
        device_call(invocation);
}

int nccl_group_follow(const struct call *call, int status)
{
    int error = group_error;

    if (call->symbol->function == FN_ncclGroupStart &&
        (status == 0 || status == STATUS_ncclInProgress))
        depth++;
    if (!ends_group(call) || depth == 0 || --depth > 0)
        return status;
    group_error = 0;
    return error ? error : status;
}

bool nccl_group_is_open(void)
{
    return depth > 0;
}
