/* What a fault does to an NCCL group: nothing in it runs, and its outermost end gives the error. */
#pragma once

#include "invocation.h"

/* As an NCCL call is made to fail with `status`. A failed end still ends the group. */
void nccl_group_spoil(struct invocation *invocation, int status);

/* After a call that may start or end a group. Returns the status that the program gets. */
int nccl_group_follow(const struct call *call, int status);

/* On the calling thread. */
bool nccl_group_is_open(void);
