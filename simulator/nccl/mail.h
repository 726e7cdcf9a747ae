/* Sending to a rank and hearing from it, wherever it is. */
#pragma once

#include "nccl/communicator.h"

/* Sends without waiting. Mail to a peer that has gone is lost. */
void mail_send(struct communicator *self, int rank, struct envelope envelope,
               struct payload *payload);

/* The oldest message from `rank` on `channel`, or NULL. If none can ever come, this sets the
 * communicator's asynchronous error. */
const struct message *mail_peek(struct communicator *self, int rank, enum channel channel);

/* Whether all that it sent has left the process, so that it would survive an exit. */
bool mail_is_flushed(const struct communicator *self);
