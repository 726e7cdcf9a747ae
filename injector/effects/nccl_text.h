/* What ncclGetLastError says after a fault. As in NCCL, there is one text for the process. */
#pragma once

#include "base/invocation.h"

/* The text stands until NCCL has a newer one of its own. A call that only repeats an
 * earlier fault's status keeps that fault's text. */
void nccl_text_set(const struct invocation *invocation, int status, bool is_repeated);

/* Takes NCCL's own text, and returns the one that the program gets. */
const char *nccl_text_merge(const char *own);

void nccl_text_undo(void);
