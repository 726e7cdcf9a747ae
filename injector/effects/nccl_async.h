/* Faults that last until a communicator is aborted or revoked: its asynchronous error, and a hung
 * call. */
#pragma once

#include "base/invocation.h"

/* Gives the call's communicator `error`, and returns the call's own status. Work that the call was
 * to put on a stream never finishes, as when a peer has died. */
int nccl_async_fail(struct invocation *invocation, int error);

/* Leaves what a failed ncclCommInitAll leaves: communicators that can only be aborted. */
void nccl_async_fail_init_all(struct invocation *invocation, int error);

/* Returns only for an NCCL call, once its communicator is aborted; or any, if it has none. */
void nccl_async_hang(const struct call *call);

/* Before a call is made. Returns true with its `status` if such a fault answers for the device. */
bool nccl_async_answer(struct invocation *invocation, int *status);

/* Forgets the errors, and releases whoever waits. */
void nccl_async_undo(void);
