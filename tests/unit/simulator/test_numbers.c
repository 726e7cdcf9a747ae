#include "catalog_layouts.h"
#include "libraries/distributions.h"
#include "nccl/reduction.h"
#include "nccl/small_float.h"
#include "unit.h"

#include <math.h>

static const int small_types[] = {VALUE_ncclFloat16, VALUE_ncclBfloat16, VALUE_ncclFloat8e4m3,
                                  VALUE_ncclFloat8e5m2};

START_TEST(every_finite_small_float_survives_a_round_trip)
{
    int type = small_types[_i];
    unsigned wrong = 0;

    for (unsigned bits = 0; bits < (_i < 2 ? 0x10000 : 0x100); bits++) {
        double value = small_float_decode(type, bits);

        wrong += isfinite(value) && small_float_encode(type, value) != bits;
    }
    ck_assert_uint_eq(wrong, 0);
}

START_TEST(small_floats_round_to_even_and_overflow_as_their_type_does)
{
    ck_assert_uint_eq(small_float_encode(VALUE_ncclFloat16, 1), 0x3c00);
    ck_assert_uint_eq(small_float_encode(VALUE_ncclFloat16, 2049), 0x6800);
    ck_assert_uint_eq(small_float_encode(VALUE_ncclFloat16, 2051), 0x6802);
    ck_assert_uint_eq(small_float_encode(VALUE_ncclFloat16, -1e9), 0xfc00);
    ck_assert_uint_eq(small_float_encode(VALUE_ncclFloat16, 0x1p-24), 1);
    ck_assert_uint_eq(small_float_encode(VALUE_ncclBfloat16, 3), 0x4040);
    ck_assert_double_eq(small_float_decode(VALUE_ncclFloat8e4m3, 0x7e), 448);
    ck_assert_uint_eq(small_float_encode(VALUE_ncclFloat8e4m3, 1e9), 0x7e);
    ck_assert_double_nan(small_float_decode(VALUE_ncclFloat8e4m3, 0x7f));
    ck_assert_double_infinite(small_float_decode(VALUE_ncclFloat8e5m2, 0x7c));
}

START_TEST(reductions_wrap_compare_and_average_in_their_own_type)
{
    const struct reduction sum = {.kind = VALUE_ncclSum};
    const struct reduction least = {.kind = VALUE_ncclMin};
    const struct reduction mean = {.kind = VALUE_ncclAvg};
    int8_t narrow[] = {127};
    uint64_t wide[] = {UINT64_MAX, 5};
    uint16_t half[] = {0x3c00};

    reduction_combine(&sum, VALUE_ncclInt8, narrow, (int8_t[]){1}, 1);
    ck_assert_int_eq(narrow[0], -128);
    reduction_combine(&least, VALUE_ncclUint64, wide, (uint64_t[]){9, 9}, 2);
    ck_assert(wide[0] == 9 && wide[1] == 5);
    reduction_combine(&least, VALUE_ncclUint64, wide, nullptr, 2);
    ck_assert(wide[0] == 0 && wide[1] == 0);
    reduction_combine(&mean, VALUE_ncclFloat16, half, (uint16_t[]){0x4200}, 1);
    reduction_finish(&mean, VALUE_ncclFloat16, half, 1, 2);
    ck_assert_uint_eq(half[0], 0x4000);
}

static double draw(int distribution, uint64_t bits)
{
    if (distribution < 2)
        return distribution == 0 ? random_uniform(bits) : random_normal(bits);
    return random_poisson(bits, distribution == 2 ? 3 : 400);
}

START_TEST(random_values_have_their_distributions_mean_and_variance)
{
    constexpr int DRAWS = 100000;
    static const double means[] = {0.5, 0, 3, 400};
    static const double variances[] = {1.0 / 12, 1, 3, 400};
    double sum = 0;
    double squares = 0;

    for (int position = 0; position < DRAWS; position++) {
        double deviation = draw(_i, random_bits(7, position)) - means[_i];

        sum += deviation;
        squares += deviation * deviation;
    }
    ck_assert_double_eq_tol(sum / DRAWS / sqrt(variances[_i]), 0, 0.02);
    ck_assert_double_eq_tol(squares / DRAWS / variances[_i], 1, 0.03);
}

START_TEST(the_exponential_agrees_with_the_maths_library)
{
    for (int step = -100; step <= 100; step++)
        ck_assert_double_eq_tol(random_exponential(step * 0.37) / exp(step * 0.37), 1, 1e-12);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_finite_small_float_survives_a_round_trip, 0, 4);
    tcase_add_test(tests, small_floats_round_to_even_and_overflow_as_their_type_does);
    tcase_add_test(tests, reductions_wrap_compare_and_average_in_their_own_type);
    tcase_add_loop_test(tests, random_values_have_their_distributions_mean_and_variance, 0, 4);
    tcase_add_test(tests, the_exponential_agrees_with_the_maths_library);
}
