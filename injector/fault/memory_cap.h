/* FAULT_MEMORY: makes each device behave as if it had no more memory than that. */
#pragma once

#include "call.h"

/* Returns the status with which an allocation must fail, or 0. What fits is held for the calling
 * thread until memory_cap_settle(), so that threads cannot pass the cap together. */
int memory_cap_reserve(const struct call *call);

/* Once the ledger knows how the call went. */
void memory_cap_settle(void);

/* After a successful call with TRAIT_REPORTS_MEMORY. */
void memory_cap_correct_answer(const struct call *call);
