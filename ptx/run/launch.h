/* A launch: its blocks run one after another, and take turns only when one waits for another. */
#pragma once

#include "ptx.h"

struct ptx_launch *launch_begin(const struct ptx_kernel *kernel, const struct ptx_shape *shape,
                                const void *parameters, struct ptx_device *device);
enum ptx_state launch_run(struct ptx_launch *launch, struct ptx_device *device, int64_t *budget,
                          struct ptx_error *why);
void launch_end(struct ptx_launch *launch);
