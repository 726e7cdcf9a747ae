/* Whether the processes of a run are all waiting for one another. */
#pragma once

#include "recording/recordings.h"

/* True if nothing in `pids` can wake by itself: each process is in a wait that has no time limit,
 * or waits for other NCCL ranks. False when that cannot be seen. `folder` has the recordings. */
bool deadlock_holds(const char *folder, const struct recordings *recordings, const GArray *pids);

/* Whether every thread of one process is in a wait that has no time limit. */
bool deadlock_is_asleep(const char *folder, pid_t pid);
