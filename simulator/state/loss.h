/* Contexts that a kernel has lost. As on hardware, the program finds out when it next waits. */
#pragma once

#include "state/context.h"

/* The first failure is the one that stays. */
void loss_begin(struct context *context, int status);

/* What the call answers because its context is lost, or 0. `has_waited` is for after its model. */
int loss_status(const struct request *request, struct context *context, bool has_waited);

/* A reset succeeds, but does not bring the device back. */
void loss_note_reset(struct context *context);
