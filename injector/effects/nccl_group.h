/* What a fault does to an NCCL group: nothing in it runs, and its outermost end gives the error. */
#pragma once

#include "base/invocation.h"

/* As an NCCL call is made to fail with `status`. A failed end still ends the group. */
void nccl_group_spoil(struct invocation *invocation, int status);

/* Once scopes_note() has seen the end of a group. Returns the status that the program gets. */
int nccl_group_end(int status);
