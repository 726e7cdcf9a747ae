/* What a fault does to a stream capture: a failed launch invalidates it, and a failed end ends it.
 */
#pragma once

#include "invocation.h"

/* After a call that was really made. */
void capture_follow(const struct call *call, int status);

/* As a call is made to fail with `status`. */
void capture_spoil(struct invocation *invocation, int status);

/* Whether any thread has begun a capture that has not ended. */
bool capture_is_open(void);
