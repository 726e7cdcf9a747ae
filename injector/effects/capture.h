/* What a fault does to a stream capture: a failed launch invalidates it, and a failed end ends it.
 */
#pragma once

#include "base/invocation.h"

/* As a call is made to fail with `status`. */
void capture_spoil(struct invocation *invocation, int status);
