/* The fork engine's host: runs the program with no fault, and forks each planned trial at its call.
 */
#pragma once

#include "invocation.h"

/* Reads the plan in `folder`. Only the process that the engine started becomes a host. */
void host_start(const char *folder);

/* Before each of the program's calls. It returns in the host once the trials planned for this call
 * have ended, and in each of those with the trial's rule in force. */
void host_reach(struct invocation *invocation);
