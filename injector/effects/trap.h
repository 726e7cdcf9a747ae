/* A real kernel fault on a real GPU. */
#pragma once

#include "base/invocation.h"

/* Launches a kernel that traps, in place of the call's own. Stops the process if it cannot. */
void trap_launch(const struct invocation *invocation);
