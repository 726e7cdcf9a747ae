/* Work that is queued behind a kernel whose injected fault has not been reported yet. On hardware
 * the call that queues it succeeds, and the work never runs. */
#pragma once

#include "base/invocation.h"

/* Returns true if the call succeeds without being made. A stream callback is queued after all, and
 * is given the kernel's status. */
bool doomed_work_skip(struct invocation *invocation);
