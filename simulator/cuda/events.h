/* Events. */
#pragma once

#include "state/context.h"

/* Under `handle`, or under a fresh one if that is 0. */
struct object *event_create(uint64_t handle, struct context *context, unsigned flags);
