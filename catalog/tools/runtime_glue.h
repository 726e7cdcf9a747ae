/* The calls that nvcc's generated code makes, which no public header declares. */
#pragma once

#include <cuda_runtime_api.h>

void **__cudaRegisterFatBinary(const void *binary);
void __cudaUnregisterFatBinary(void **module);
char __cudaInitModule(void **module);
void __cudaRegisterFunction(void **module, const void *host_function, const char *device_function,
                            const char *name, int thread_limit, void *thread, void *block,
                            void *block_shape, void *grid_shape, int *warp_size);
void __cudaRegisterVar(void **module, const void *host_variable, const char *device_address,
                       const char *name, int external, size_t size, int constant, int global);
void __cudaRegisterManagedVar(void **module, void **host_pointer, const char *device_address,
                              const char *name, int external, size_t size, int constant,
                              int global);
cudaError_t __cudaGetKernel(void **kernel, const void *host_function);
