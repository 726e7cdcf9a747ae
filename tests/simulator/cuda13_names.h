/* Gives these names the meaning that they have in CUDA 13, so that CUDA 12 builds the same tests.
 */
#pragma once

#include <cuda.h>

#if CUDA_VERSION < 13000
#undef cuCtxCreate
#define cuCtxCreate cuCtxCreate_v4
#define cuGraphAddDependencies cuGraphAddDependencies_v2
#define cuMemAdvise cuMemAdvise_v2
#endif
