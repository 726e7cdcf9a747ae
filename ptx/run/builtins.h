/* The functions that the driver supplies to kernels: printf, assert, malloc and free. */
#pragma once

#include "run/machine.h"

/* Runs the call in `op`, or stops the launch if no function has that name. */
const struct op *builtin_run(const struct op *op, struct warp *warp, struct slice name);
