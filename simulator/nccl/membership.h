/* How a rank comes into a communicator, and leaves it. */
#pragma once

#include "nccl/communicator.h"

/* `config` is an ncclConfig_t or NULL. The communicator has no ranks yet. */
struct communicator *communicator_create(int device, const void *config, bool is_blocking);

/* Gives it its place, and meets the peers that are in this process. */
void communicator_join(struct communicator *self, struct gathering gathering, int rank, int size);
