/* How much kernels and library functions may compute in one process. It is counted in warp
 * instructions, so it runs out at the same place on every machine. */
#pragma once

#include "state/uncomputed.h"

void budget_start(bool runs_kernels);

/* What is left, for the caller to take from. */
int64_t *budget_left(void);

/* Also true if kernels are off. */
bool budget_is_spent(void);

/* The cause for work, named as in a sentence, that the budget does not cover. */
const struct cause *budget_refusal(const char *work);
