/* Whether a sweep that found nothing has looked well enough for that to mean something. */
#pragma once

#include "model/model.h"

/* Whether `trial` should have been judged, was not, and has not been accepted so. */
bool trial_is_in_doubt(const struct sweep *sweep, const struct trial *trial);

/* Each of these returns NULL or a reason, which is freed with g_free(). */

/* Why there is no result at all, which no flag changes. */
char *why_no_result(const struct sweep *sweep);

/* Why the result covers less than was asked for. */
char *why_incomplete(const struct sweep *sweep);

/* "the simulated device does not model cudaMallocArray, cudaFreeArray" */
char *why_unmodelled(const struct sweep *sweep);
