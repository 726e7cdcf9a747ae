/* Floating-point formats of 16 and 8 bits. The code has no branches, so that it vectorises. */
#pragma once

#include <stdint.h>

enum rounding : uint8_t { ROUND_NEAREST, ROUND_TO_ZERO, ROUND_DOWN, ROUND_UP };

struct small_format {
    int exponent_bits, fraction_bits;
    uint32_t largest; /* the bits of the largest finite value */
};

#define SMALL_F16 ((struct small_format){5, 10, 0x7bff})
#define SMALL_BF16 ((struct small_format){8, 7, 0x7f7f})
#define SMALL_E4M3 ((struct small_format){4, 3, 0x7e})
#define SMALL_E5M2 ((struct small_format){5, 2, 0x7b})

union float_bits {
    float value;
    uint32_t bits;
};

static inline uint32_t float_to_bits(float value)
{
    return (union float_bits){.value = value}.bits;
}

static inline float float_from_bits(uint32_t bits)
{
    return (union float_bits){.bits = bits}.value;
}

/* Exact. Any higher bits are ignored. */
static inline float small_float_widen(uint32_t bits, struct small_format format)
{
    int width = format.exponent_bits + format.fraction_bits;
    uint32_t bias = (1U << (format.exponent_bits - 1)) - 1;
    uint32_t magnitude = bits & ((1U << width) - 1);
    uint32_t placed = magnitude << (23 - format.fraction_bits);
    uint32_t finite = float_to_bits(float_from_bits(placed) * float_from_bits((254 - bias) << 23));

    return float_from_bits((magnitude > format.largest ? placed | 0x7f800000 : finite) |
                           bits >> width << 31);
}

/* With `saturates`, what is too large becomes the largest finite value. */
static inline uint32_t small_float_narrow(float value, struct small_format format,
                                          enum rounding rounding, bool saturates)
{
    int width = format.exponent_bits + format.fraction_bits;
    uint32_t sign = float_to_bits(value) >> 31;
    uint32_t magnitude = float_to_bits(value) & 0x7fffffff;
    int exponent = magnitude >> 23 ? (int)(magnitude >> 23) : 1;
    uint32_t significand = magnitude - ((uint32_t)(exponent - 1) << 23);
    int binade = exponent - 129 + (1 << (format.exponent_bits - 1));
    int lost = 23 - format.fraction_bits - (binade < 0 ? binade : 0);
    uint32_t shift = lost < 30 ? lost : 30;
    bool is_nearest = rounding == ROUND_NEAREST;
    bool is_outward = rounding == (sign ? ROUND_DOWN : ROUND_UP);
    uint32_t below = (1U << shift) - 1;
    uint32_t push = is_nearest ? below / 2 + (significand >> shift & 1) : is_outward ? below : 0;
    uint32_t rounded = ((uint32_t)(binade < 0 ? 0 : binade) << format.fraction_bits) +
                       ((significand + push) >> shift);
    uint32_t ceiling =
        format.largest + ((!saturates) & (is_nearest | is_outward | (magnitude == 0x7f800000)));

    rounded = rounded > ceiling || magnitude == 0x7f800000 ? ceiling : rounded;
    return magnitude > 0x7f800000 ? (1U << width) - 1 : rounded | sign << width;
}
