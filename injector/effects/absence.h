/* A machine that has no device, or no driver, after an injected status that says so. */
#pragma once

#include "base/invocation.h"

/* `call` has just failed with `status`. */
void absence_begin(const struct call *call, int status);

/* Before a call is made. Returns true with its `status` if it cannot work on such a machine. */
bool absence_answer(struct invocation *invocation, int *status);

void absence_undo(void);
