/* A stand-in for libcuda.so.1, so that a program linked with the driver starts on a machine that
 * has none. The injector patches these entry points as it does the real ones. Unpatched, they
 * answer as the toolkit's own stub library does. */
#include "catalog_ids.h"

/* The volatile store makes each body distinct, and long enough to be patched. */
#define ENTRY(name)                                                                                \
    __attribute__((aligned(32))) int name(void)                                                    \
    {                                                                                              \
        const char *volatile self = #name;                                                         \
        return self ? STATUS_CUDA_ERROR_STUB_LIBRARY : STATUS_CUDA_ERROR_UNKNOWN;                  \
    }

#include "simulator_driver_entries.def"
