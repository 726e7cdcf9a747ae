#include "effects/failure.h"

#include "device/last_error.h"
#include "effects/capture.h"
#include "effects/nccl_group.h"
#include "effects/outputs.h"

int failure_apply(struct invocation *invocation, int status)
{
    const struct function *function = call_function(&invocation->call);

    if (function->library == LIBRARY_NCCL)
        nccl_group_spoil(invocation, status);
    capture_spoil(invocation, status);
    outputs_leave_failed(&invocation->call);
    if (function->library == LIBRARY_RUNTIME && !(function->traits & TRAIT_LAST_ERROR))
        last_error_set(invocation->entry->module, status);
    return status;
}
