/* Every other function answers "not supported", as NVML does for what a card lacks. */
#include "nvml.h"

static int unsupported(void)
{
    return admit("") ? UNINITIALIZED : NOT_SUPPORTED;
}

/* Weak, so that a function that is written takes its place. */
#define FUNCTION(name) int nvml##name(void) __attribute__((weak, alias("unsupported")));
#include "functions.def"
