/* A device's context after an injected sticky error. The real context is untouched. */
#pragma once

#include "call.h"

/* `call` has just failed with `status`, and has lost the current device's context. */
void context_loss_begin(const struct call *call, int status);

/* The current device's next call that waits will fail with `status`, a runtime code. */
void context_loss_defer(int status, bool sticky);

/* That status, if it will lose the context and no call has met it yet; else 0. */
int context_loss_coming(void);

/* The status with which `call` must fail because of either, or 0. */
int context_loss_status(const struct call *call);

void context_loss_undo(void);
