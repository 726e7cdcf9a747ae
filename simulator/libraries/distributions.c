#include "libraries/distributions.h"

#include <string.h>

static const double LN_2 = 0.693147180559945309;
constexpr int EXPONENT_BIAS = 1023;
constexpr int FRACTION_BITS = 52;
constexpr int SERIES_TERMS = 16;
constexpr int NEARLY_NORMAL_MEAN = 64;

/* SplitMix64's finaliser. */
static uint64_t mix(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

uint64_t random_bits(uint64_t seed, uint64_t position)
{
    return mix(mix(seed) + (position + 1) * 0x9e3779b97f4a7c15);
}

double random_uniform(uint64_t bits)
{
    return (double)((bits >> 11) + 1) * 0x1p-53;
}

static double power_of_two(int exponent)
{
    uint64_t bits = (uint64_t)(exponent + EXPONENT_BIAS) << FRACTION_BITS;
    double value;

    memcpy(&value, &bits, sizeof value);
    return value;
}

static double logarithm(double value)
{
    uint64_t bits;
    double sum = 0;

    memcpy(&bits, &value, sizeof bits);

    int exponent = (int)(bits >> FRACTION_BITS) - EXPONENT_BIAS;
    double fraction = value * power_of_two(-exponent);
    double ratio = (fraction - 1) / (fraction + 1);

    for (int term = SERIES_TERMS; term-- > 0;)
        sum = sum * ratio * ratio + 2.0 / (2 * term + 1);
    return sum * ratio + exponent * LN_2;
}

double random_exponential(double power)
{
    constexpr int LARGEST_POWER = 700;
    double sum = 1;

    if (!(power < LARGEST_POWER && power > -LARGEST_POWER))
        return power < 0 ? 0 : __builtin_inf();

    int exponent = (int)(power / LN_2);

    for (int term = SERIES_TERMS; term > 0; term--)
        sum = 1 + sum * (power - exponent * LN_2) / term;
    return sum * power_of_two(exponent);
}

/* The ratio of uniforms, of Kinderman and Monahan. */
double random_normal(uint64_t bits)
{
    static const double WIDTH = 1.7155277699214135;

    for (uint64_t draw = 0;; draw += 2) {
        double height = random_uniform(random_bits(bits, draw));
        double value = (random_uniform(random_bits(bits, draw + 1)) - 0.5) * WIDTH / height;

        if (value * value <= 4 - 4 * height || value * value <= -4 * logarithm(height))
            return value;
    }
}

unsigned random_poisson(uint64_t bits, double mean)
{
    double limit = random_exponential(-mean);
    double product = random_uniform(bits);
    unsigned count = 0;

    if (mean > NEARLY_NORMAL_MEAN) {
        double value = mean + 0.5 + random_exponential(logarithm(mean) / 2) * random_normal(bits);

        return value > 0 ? (unsigned)value : 0;
    }
    while (product > limit)
        product *= random_uniform(random_bits(bits, count++));
    return count;
}
