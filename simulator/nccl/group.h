/* NCCL groups. Every call that starts a rank or an operation is a group of one, or is inside one.
 */
#pragma once

#include "nccl/operation.h"
#include "state/host_thread.h"

void group_open(struct host_thread *thread);

/* Ends the innermost group, in which a call ended with `status`. The outermost then launches its
 * operations and waits for its new communicators, unless a call in it failed. Returns a status. */
int group_close(struct host_thread *thread, int status);

void group_add_operation(struct host_thread *thread, const struct operation *operation);

/* `output` holds a communicator that is meeting its peers. It is cleared if that fails. */
void group_add_start(struct host_thread *thread, uint64_t *output);
