/* What a failed NCCL call leaves behind. Nothing in its group runs, and the outermost end gives the
 * error. A non-blocking communicator keeps it. */
#pragma once

#include "base/invocation.h"

/* Before a call on `communicator` is made. */
void nccl_group_join(uint64_t communicator);

/* As an NCCL call is made to fail with `status`. A failed end still ends the group. */
void nccl_group_spoil(struct invocation *invocation, int status);

/* Once scopes_note() has seen the end of a group. Returns the status that the program gets. */
int nccl_group_end(int status);
