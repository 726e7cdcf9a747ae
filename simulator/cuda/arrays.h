/* CUDA arrays, and the textures, surfaces and tensor maps that only kernels could read. */
#pragma once

#include "cuda/transfer.h"

/* Where the array's elements are. The address is 0 if there is no such array. */
struct region array_region(uint64_t handle);

/* 1 if there is no such array. */
uint64_t array_element_bytes(uint64_t handle);
