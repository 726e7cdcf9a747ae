/* An ordinary failure: the call does not run, and leaves what a real failure leaves. */
#pragma once

#include "base/invocation.h"

/* Returns `status`. */
int failure_apply(struct invocation *invocation, int status);
