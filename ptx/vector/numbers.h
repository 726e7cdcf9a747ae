/* What the rows of the tables compute with. */
#pragma once

#include "small_float.h"

#include <math.h>

typedef int16_t s16;
typedef uint16_t u16;
typedef int32_t s32;
typedef uint32_t u32;
typedef int64_t s64;
typedef uint64_t u64;
typedef float f32;
typedef double f64;

union double_bits {
    double value;
    uint64_t bits;
};

static inline u64 double_to_bits(f64 value)
{
    return (union double_bits){.value = value}.bits;
}

static inline f64 double_from_bits(u64 bits)
{
    return (union double_bits){.bits = bits}.value;
}

/* A GPU has one NaN for all results of 32 bits. */
static inline f32 canonical(f32 value)
{
    return value != value ? float_from_bits(INT32_MAX) : value;
}

/* A subnormal number becomes a zero of the same sign. */
static inline f32 flushed(f32 value)
{
    u32 bits = float_to_bits(value);

    return float_from_bits(bits & 0x7f800000 ? bits : bits & 0x80000000);
}

#define LEAST(a, b) ((a) < (b) ? (a) : (b))
#define GREATEST(a, b) ((a) > (b) ? (a) : (b))

/* A NaN loses to a number, and -0 is less than +0. */
#define FLOAT_LEAST(a, b, width)                                                                   \
    ((a) == (b)                ? width##_from_bits(width##_to_bits(a) | width##_to_bits(b))        \
     : (a) < (b) || (b) != (b) ? (a)                                                               \
                               : (b))
#define FLOAT_GREATEST(a, b, width)                                                                \
    ((a) == (b)                ? width##_from_bits(width##_to_bits(a) & width##_to_bits(b))        \
     : (a) > (b) || (b) != (b) ? (a)                                                               \
                               : (b))

static inline u32 low_bits(u32 count)
{
    return count < 32 ? (1U << count) - 1 : UINT32_MAX;
}

static inline u64 low_bits64(u32 count)
{
    return count < 64 ? (1ULL << count) - 1 : UINT64_MAX;
}

/* The quotient of 32-bit numbers is exact in a double, and that vectorises. */
static inline u32 quotient_u32(u32 a, u32 b)
{
    return b ? (u32)((f64)a / (f64)(b + !b)) : UINT32_MAX;
}

static inline s32 quotient_s32(s32 a, s32 b)
{
    bool is_special = b == 0 || b == -1;
    s32 quotient = (s32)((f64)a / (f64)(is_special ? 1 : b));

    return b == 0 ? -1 : b == -1 ? (s32)(0U - a) : quotient;
}

static inline u32 permuted(u32 a, u32 b, u32 selectors)
{
    u32 result = 0;

    for (int place = 0; place < 4; place++) {
        u32 selector = selectors >> 4 * place;
        u32 byte = (selector & 4 ? b : a) >> 8 * (selector & 3) & 0xff;

        result |= (selector & 8 ? (byte >> 7) * 0xff : byte) << 8 * place;
    }
    return result;
}

static inline u32 by_truth_table(u32 a, u32 b, u32 c, u32 table)
{
    u32 result = 0;

    for (int entry = 0; entry < 8; entry++)
        result |= -(table >> entry & 1) & (entry & 4 ? a : ~a) & (entry & 2 ? b : ~b) &
                  (entry & 1 ? c : ~c);
    return result;
}

/* The float next to `high` + `low` whose last bit is set, unless that sum is a float itself. Any
 * later rounding to fewer bits then gives what rounding the true sum would. */
static inline f32 rounded_to_odd(f64 high, f64 low)
{
    f32 nearest = (f32)high;
    f64 excess = high == nearest ? low : high - nearest;
    bool is_inexact = excess < 0 || excess > 0;
    bool is_beyond = is_inexact && (excess < 0) != (high < 0);

    return float_from_bits((float_to_bits(nearest) - is_beyond) | is_inexact);
}

static inline f32 sum_to_odd(f64 left, f64 right)
{
    f64 sum = left + right;
    f64 part = sum - left;

    return rounded_to_odd(sum, (left - (sum - part)) + (right - part));
}
