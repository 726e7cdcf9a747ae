/* Library functions whose arithmetic is not done. */
#pragma once

#include "request.h"

/* As model_compute(), for a call that also writes at addresses that are not among its arguments. */
int compute_nothing(struct request *request, const uint64_t *hidden_outputs, size_t count);
