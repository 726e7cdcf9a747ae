/* vector/handlers.c is compiled once for each width of vector that a processor may have. */
#pragma once

#include "run/op.h"
#include "small_float.h"

#include <sys/platform/x86.h>
#include <xmmintrin.h>

extern handler *const handlers_plain[], *const handlers_avx2[], *const handlers_avx512[];

/* It asks glibc too, so that GLIBC_TUNABLES can rule a width out. */
static inline handler *const *variant_handlers(void)
{
    static handler *const *chosen;

    if (chosen)
        return chosen;

    bool has_avx2 = CPU_FEATURE_ACTIVE(AVX2) && __builtin_cpu_supports("x86-64-v3");
    bool has_avx512 = CPU_FEATURE_ACTIVE(AVX512F) && __builtin_cpu_supports("x86-64-v4");

    return chosen = !has_avx2 ? handlers_plain : has_avx512 ? handlers_avx512 : handlers_avx2;
}

/* fesetround() for the vector unit alone, which takes a fraction of the time. */
static inline void variant_round(enum rounding rounding)
{
    static const unsigned modes[] = {_MM_ROUND_NEAREST, _MM_ROUND_TOWARD_ZERO, _MM_ROUND_DOWN,
                                     _MM_ROUND_UP};

    _mm_setcsr(_MM_MASK_MASK | modes[rounding]);
}
