/* One call of a vendor function, with its arguments readable by index or by role. */
#pragma once

#include "catalog.h"

#include <string.h>

struct call {
    /* The arguments: register words first, then stack words. A parameter says where it is. */
    uint64_t words[CALL_MAX_WORDS];
    const struct symbol *symbol;
    /* Tells apart the copies of one library in a process; below CALL_MAX_COPIES. */
    unsigned copy;
};

constexpr int CALL_MAX_COPIES = 256;

static inline const struct function *call_function(const struct call *call)
{
    return symbol_function(call->symbol);
}

/* The bytes of argument `index`, for a float or a struct passed by value. */
static inline const void *call_bytes(const struct call *call, unsigned index)
{
    return &call->words[symbol_parameter(call->symbol, index)->word];
}

/* Argument `index`, zero-extended from its declared size. */
static inline uint64_t call_integer(const struct call *call, unsigned index)
{
    const struct parameter *parameter = symbol_parameter(call->symbol, index);
    uint64_t word = call->words[parameter->word];

    return parameter->size >= sizeof word ? word : word & ((1ULL << 8 * parameter->size) - 1);
}

static inline void *call_pointer(const struct call *call, unsigned index)
{
    return (void *)(uintptr_t)call_integer(call, index);
}

/* The argument that has `role`, or `absent` if the symbol has no such parameter. */
uint64_t call_role(const struct call *call, enum role role, uint64_t absent);

/* Stores `value` through output argument `index`, cut to the size it points to, unless it is NULL.
 */
void call_store(const struct call *call, unsigned index, uint64_t value);

/* What output argument `index` points to, or 0 if it is NULL. */
uint64_t call_load(const struct call *call, unsigned index);

/* The resource in argument `index`, whether it is passed by value or through a pointer. */
uint64_t call_handle(const struct call *call, unsigned index);

unsigned nccl_datatype_bytes(uint64_t datatype);

/* How many bytes the call allocates, copies, fills or sends. 0 without TRAIT_SIZED. */
uint64_t call_size_bytes(const struct call *call);

/* The stream that a call puts its work on, as the driver names it. False if it takes none. */
bool call_stream(const struct call *call, uint64_t *stream);
