#include "effects/nccl_group.h"

#include "base/process.h"
#include "device/device.h"
#include "effects/nccl_blocking.h"
#include "effects/nccl_stalls.h"
#include "effects/nccl_text.h"
#include "ledger/scopes.h"

#include <stdlib.h>

/* A non-blocking communicator in the thread's group. */
struct member {
    uint64_t communicator;
    struct member *next;
};

static thread_local int group_error;
static thread_local struct member *members;

void nccl_group_join(uint64_t communicator)
{
    if (scopes_group_depth() == 0 || !nccl_is_non_blocking(communicator))
        return;
    for (const struct member *each = members; each; each = each->next)
        if (each->communicator == communicator)
            return;

    struct member *member = process_allocate(sizeof *member);

    *member = (struct member){communicator, members};
    members = member;
}

void nccl_group_spoil(struct invocation *invocation, int status)
{
    const struct function *function = call_function(&invocation->call);
    enum function_id id = invocation->call.symbol->function;
    uint64_t communicator = nccl_communicator_of(&invocation->call);
    bool is_collective = function->traits & TRAIT_COLLECTIVE;
    bool is_end = function->traits & TRAIT_ENDS_GROUP;
    bool is_kept = is_collective || id == FN_ncclCommFinalize || id == FN_ncclCommRevoke;

    if (invocation->nested)
        return;
    if (scopes_group_depth() > 0 &&
        (is_collective || is_end || function->acquires == RESOURCE_COMMUNICATOR)) {
        group_error = status;
        /* A NULL communicator spoils the real group in just the way that any failure does. */
        DEVICE_ASK(invocation->entry->module, FN_ncclAllReduce, 0);
        if (is_end)
            device_call(invocation);
    }
    nccl_text_set(invocation, status, nccl_stalls_error(communicator) == status);
    if (is_kept && nccl_is_non_blocking(communicator))
        nccl_stalls_set_error(communicator, status);
}

int nccl_group_end(int status)
{
    int error = group_error;

    if (scopes_group_depth() > 0)
        return status;
    group_error = 0;
    while (members) {
        struct member *member = members;

        if (error)
            nccl_stalls_set_error(member->communicator, error);
        members = member->next;
        free(member);
    }
    return error ? error : status;
}
