/* NCCL's floating-point datatypes of 16 and 8 bits. */
#pragma once

#include <stdint.h>

double small_float_decode(int datatype, uint16_t bits);

/* Rounds to nearest, ties to even. The 8-bit types saturate, as NCCL's do. */
uint16_t small_float_encode(int datatype, double value);
