/* The values of a cudaDataType, as doubles. */
#pragma once

#include "libraries/algebra/problem.h"

/* 0 for a type that is not computed with. */
unsigned element_bytes(int type);

bool element_is_complex(int type);

/* Between `count` elements side by side, and every `step`-th of `dense` from `index` on. */
void elements_decode(struct dense *dense, int64_t index, int64_t step, int type, const void *bytes,
                     int64_t count);
void elements_encode(const struct dense *dense, int64_t index, int64_t step, int type, void *bytes,
                     int64_t count);
