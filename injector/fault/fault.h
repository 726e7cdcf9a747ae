/* Makes a call fail, leaving what a real failure leaves. */
#pragma once

#include "fault/rules.h"

/* Returns true with the call's `status`, or false if the call should still be made. */
bool fault_apply(struct invocation *invocation, const struct selection *selection, int *status);

/* Fails the call in the ordinary way, and returns `status`. */
int fault_fail_call(struct invocation *invocation, int status);
