/* The calls and faults since a test last reset them. Kept only once history_clear() is called. */
#pragma once

#include "base/invocation.h"
#include "function_set.h"

constexpr int HISTORY_KEPT_FAULTS = 1024;

struct past_fault {
    struct fault fault;
    const struct site *site;
    const struct function *function;
};

void history_clear(void);
void history_count_call(enum function_id function);
void history_add_fault(struct invocation *invocation, const struct fault *fault);

uint64_t history_calls(const struct function_set *functions);
uint64_t history_fault_count(void);

/* False if there is no such fault, or it is not among the first HISTORY_KEPT_FAULTS. */
bool history_fault(uint64_t index, struct past_fault *past);
