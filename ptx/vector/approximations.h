/* The functions that PTX only approximates. These vectorise, unlike libm's, and give the same bits
 * on every machine. Each is closer to the truth than PTX demands. */
#pragma once

#include "vector/numbers.h"

[[gnu::always_inline]] static inline f32 power_of_two(s32 exponent)
{
    return float_from_bits((u32)(exponent + 127) << 23);
}

[[gnu::always_inline]] static inline f32 approximate_exp2(f32 value)
{
    f32 bounded = value > -152 ? LEAST(value, 129) : -152;
    s32 whole = (s32)(bounded + 256.5F) - 256;
    f32 x = bounded - (f32)whole;
    f32 series =
        1 +
        x * (0.693147181F +
             x * (0.240226507F +
                  x * (0.0555041087F +
                       x * (0.00961812911F +
                            x * (0.00133335581F + x * (0.000154035304F + x * 0.0000152527338F))))));

    /* In two steps, so that the result can be subnormal or infinite. */
    return value != value ? value
                          : series * power_of_two(whole >> 1) * power_of_two(whole - (whole >> 1));
}

[[gnu::always_inline]] static inline f32 approximate_log2(f32 value)
{
    constexpr u32 ROOT_OF_A_HALF = 0x3f3504f3;
    bool is_subnormal = value < 0x1p-126F;
    u32 bits = float_to_bits(is_subnormal ? value * 0x1p24F : value);
    s32 exponent = (s32)(bits - ROOT_OF_A_HALF) >> 23;
    f32 near_one = float_from_bits(bits - ((u32)exponent << 23));
    f32 ratio = (near_one - 1) / (near_one + 1);
    f32 x = ratio * ratio;
    f32 result =
        (f32)(exponent - 24 * is_subnormal) +
        ratio * (2.88539008F +
                 x * (0.961796694F + x * (0.577078016F + x * (0.412198583F + x * 0.320598898F))));

    return value == 0 ? -INFINITY : value < 0 ? NAN : value < INFINITY ? result : value;
}

[[gnu::always_inline]] static inline f32 approximate_tanh(f32 value)
{
    f32 x = value * value;
    f32 near_zero = value * (1 + x * (-1.F / 3 + x * (2.F / 15 + x * (-17.F / 315))));

    return x < 0.04F ? near_zero
                     : copysignf(1 - 2 / (approximate_exp2(fabsf(value) * 2.88539008F) + 1), value);
}

/* The sine of `value` plus some quarters of a turn. */
[[gnu::always_inline]] static inline f32 approximate_sine(f32 value, int quarters)
{
    f64 turns = value * (M_1_PI / 2) + quarters * 0.25;
    f64 part = turns - rint(turns);
    f64 angle = 2 * M_PI * (fabs(part) > 0.25 ? copysign(0.5, part) - part : part);
    f64 x = -angle * angle;

    return (f32)(angle *
                 (1 + x * (1. / 6 +
                           x * (1. / 120 + x * (1. / 5040 + x * (1. / 362880 +
                                                                 x * (1. / 39916800 +
                                                                      x * (1. / 6227020800))))))));
}
