/* The fork engine's parent: runs the program with no fault, and forks each planned trial at its
 * call.
 */
#pragma once

#include "base/invocation.h"

/* Reads the plan in `folder`. The process that makes the planned calls becomes the parent. */
void parent_start(const char *folder);

/* Before each of the program's calls. It returns in the parent once the trials planned for this
 * call have ended, and in each of those with the trial's rule in force. */
void parent_reach(struct invocation *invocation);
