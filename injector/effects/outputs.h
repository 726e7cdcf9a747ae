/* What a failed call leaves in its output arguments. */
#pragma once

#include "call.h"

/* As a real failure does: NULL from an allocation, and nothing from most others. */
void outputs_leave_failed(const struct call *call);

/* Fills every output that is known to be host memory with a pattern that is no valid address. */
void outputs_poison(const struct call *call);
