/* FAULT_MEMORY: makes each device behave as if it had no more memory than that. */
#pragma once

#include "base/invocation.h"

/* Returns the status with which an allocation must fail, or 0. */
int memory_cap_reserve(struct invocation *invocation);

/* After a successful call with TRAIT_REPORTS_MEMORY. */
void memory_cap_correct_answer(const struct call *call);
