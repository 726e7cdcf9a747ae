/* The program's __device__, __constant__ and __managed__ variables. They start as zeros. */
#pragma once

#include "state/blocks.h"

/* The memory of the variable whose host address is `symbol`, or NULL if there is none. */
const struct block *variable_block(uint64_t symbol, struct context *context);
