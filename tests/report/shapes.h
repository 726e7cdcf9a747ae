#pragma once

#include <cuda_runtime.h>

cudaError_t library_unused(float *values);
