/* Which communicators are non-blocking. NCCL has no call that says. */
#pragma once

#include "base/invocation.h"

/* The communicator among the call's arguments, or 0. */
static inline uint64_t nccl_communicator_of(const struct call *call)
{
    int index = symbol_find_resource(call->symbol, RESOURCE_COMMUNICATOR);

    return index < 0 ? 0 : call_integer(call, index);
}

/* After a call that has made communicators. */
void nccl_blocking_note(const struct call *call);

void nccl_blocking_forget(uint64_t communicator);

bool nccl_is_non_blocking(uint64_t communicator);
