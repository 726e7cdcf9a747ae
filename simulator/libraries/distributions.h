/* Random values that depend only on a seed and a position. They are not cuRAND's own sequence. */
#pragma once

#include <stdint.h>

uint64_t random_bits(uint64_t seed, uint64_t position);

/* These turn random bits into a value of their distribution. */
double random_uniform(uint64_t bits); /* in (0, 1] */
double random_normal(uint64_t bits);  /* mean 0, deviation 1 */
unsigned random_poisson(uint64_t bits, double mean);

/* exp(), which would need libm. */
double random_exponential(double power);
