/* The simulated device. It keeps state and gives hardware's answers, and knows nothing of faults.
 * Every function here is thread-safe and fork-safe. */
#pragma once

#include "call.h"

enum { SIMULATOR_MAX_DEVICES = 64 };

/* Called once, before any call, and possibly before constructors have run. Must be cheap. */
void simulator_start(unsigned device_count);

enum simulator_answer {
    SIMULATOR_ANSWERED,   /* `result` is what the function returns */
    SIMULATOR_UNMODELLED, /* `result` is the library's "not supported"; the caller says so */
    SIMULATOR_DECLINED,   /* the vendor's own code needs no device for this: run it */
};

/* Does what a device would do for `call`. */
enum simulator_answer simulator_call(const struct call *call, uint64_t *result);
