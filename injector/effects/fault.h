/* Makes a call fail, leaving what a real failure leaves. */
#pragma once

#include "rules/rules.h"

/* Returns true with the call's `status`, or false if the call should still be made. */
bool fault_apply(struct invocation *invocation, const struct selection *selection, int *status);
