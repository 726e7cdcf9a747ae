/* Holds up a stream on the device itself, as a collective does whose peer never comes. So events,
 * other streams, host functions and graphs that depend on it wait too. */
#pragma once

#include "base/invocation.h"

constexpr int NCCL_GATE_COUNT = 4096;

/* Queues a wait on `stream` of `device`, until the gate is opened with this serial or a later one.
 * Returns a status of the driver. */
int nccl_gate_close(unsigned gate, uint32_t serial, int device, uint64_t stream);

/* Makes no call, so a lock may be held. */
void nccl_gate_open(unsigned gate, uint32_t serial);
