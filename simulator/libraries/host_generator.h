/* cuRAND's own sequence. Its host generators need no device, and give what its device ones give.
 * Each function here leaves the monitor. */
#pragma once

#include "request.h"

/* NULL if there is none to be had, or if this type takes the host seconds to seed. */
void *host_generator_create(int type);

/* Makes the call, a setting or a destruction, on `generator` instead. Returns its status. */
int host_generator_apply(const struct request *request, void *generator);

/* The same for a call that generates, into `values`. */
int host_generator_draw(const struct request *request, void *generator, void *values, double first,
                        double second);
