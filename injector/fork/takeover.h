/* A forked trial cannot use its parent's GPU, so the simulated device takes over from that. */
#pragma once
#include "catalog.h"

/* In the parent. Lets the device finish its work, so that the trial starts from a settled state.
 * Returns NULL, or what the trial would need and cannot have. */
const char *takeover_prepare(const struct function *failing);

/* In the trial. */
void takeover_begin(void);

/* In each of its other threads. */
void takeover_join(void);
