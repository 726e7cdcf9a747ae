/* What lasts until a communicator is aborted: its error, and the streams and calls that it holds
 * up. */
#pragma once

#include "base/invocation.h"

/* The first error stays. */
void nccl_stalls_set_error(uint64_t communicator, int error);

/* 0 if no fault has given it one. */
int nccl_stalls_error(uint64_t communicator);

/* Later work on `stream` waits. False if the device refuses that. */
bool nccl_stalls_hold_stream(uint64_t communicator, int device, uint64_t stream);

/* Returns once the communicator is aborted; or any, for 0. */
void nccl_stalls_hold_thread(uint64_t communicator);

/* For 0, those of every communicator. */
void nccl_stalls_end(uint64_t communicator);
