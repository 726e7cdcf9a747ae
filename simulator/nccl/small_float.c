#include "nccl/small_float.h"

#include "catalog_layouts.h"

#include <math.h>

struct format {
    int exponent_bits, fraction_bits;
    uint16_t largest;  /* the bits of the largest finite value */
    uint16_t overflow; /* the bits for anything larger */
};

static struct format format_of(int datatype)
{
    switch (datatype) {
    case VALUE_ncclFloat16:
        return (struct format){5, 10, 0x7bff, 0x7c00};
    case VALUE_ncclBfloat16:
        return (struct format){8, 7, 0x7f7f, 0x7f80};
    case VALUE_ncclFloat8e4m3:
        return (struct format){4, 3, 0x7e, 0x7e};
    default:
        return (struct format){5, 2, 0x7b, 0x7b};
    }
}

static unsigned sign_bit(struct format format)
{
    return 1U << (format.exponent_bits + format.fraction_bits);
}

/* The power of two that the last bit of the smallest values is worth. */
static int lowest_power(struct format format)
{
    return 2 - (1 << (format.exponent_bits - 1)) - format.fraction_bits;
}

double small_float_decode(int datatype, uint16_t bits)
{
    struct format format = format_of(datatype);
    unsigned magnitude = bits & (sign_bit(format) - 1);
    int exponent = (int)(magnitude >> format.fraction_bits);
    int shift = exponent ? exponent - 1 : 0;
    double value = ldexp(magnitude - (shift << format.fraction_bits), lowest_power(format) + shift);

    if (magnitude > format.largest)
        value = magnitude & ((1U << format.fraction_bits) - 1) ? NAN : INFINITY;
    return bits & sign_bit(format) ? -value : value;
}

uint16_t small_float_encode(int datatype, double value)
{
    struct format format = format_of(datatype);
    unsigned sign = signbit(value) ? sign_bit(format) : 0;
    double magnitude = sign ? -value : value;
    int power;

    if (isnan(value))
        return sign_bit(format) - 1;
    if (isinf(value) || value == 0)
        return sign | (value == 0 ? 0 : format.overflow);
    frexp(magnitude, &power);

    int shift = power - 1 - format.fraction_bits - lowest_power(format);

    shift = shift < 0 ? 0 : shift;

    double scaled = ldexp(magnitude, -lowest_power(format) - shift);
    unsigned whole = (unsigned)scaled;

    whole += scaled - whole > 0.5 || (scaled - whole == 0.5 && whole % 2);
    whole += (unsigned)shift << format.fraction_bits;
    return sign | (whole > format.largest ? format.overflow : whole);
}
