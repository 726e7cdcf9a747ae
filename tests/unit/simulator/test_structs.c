#include "cuda/structs.h"
#include "unit.h"

#include <cuda.h>
#include <driver_types.h>

#define SAME_PLACE(ours, member, theirs, their_member)                                             \
    ck_assert_uint_eq(offsetof(struct ours, member), offsetof(theirs, their_member))

START_TEST(copies_are_laid_out_as_in_the_headers)
{
    SAME_PLACE(runtime_copy, to.pointer.height, struct cudaMemcpy3DParms, dstPtr.ysize);
    SAME_PLACE(runtime_copy, kind, struct cudaMemcpy3DParms, kind);
    SAME_PLACE(driver_copy_2d, to.place.array, CUDA_MEMCPY2D, dstArray);
    SAME_PLACE(driver_copy_2d, height, CUDA_MEMCPY2D, Height);
    SAME_PLACE(driver_copy_3d, to.place.host, CUDA_MEMCPY3D, dstHost);
    SAME_PLACE(driver_copy_3d, to.height, CUDA_MEMCPY3D_PEER, dstHeight);
    SAME_PLACE(driver_copy_3d, extent.depth, CUDA_MEMCPY3D, Depth);
    SAME_PLACE(fill_parameters, height, struct cudaMemsetParams, height);
    SAME_PLACE(fill_parameters, element_size, CUDA_MEMSET_NODE_PARAMS, elementSize);
}

START_TEST(kernels_and_graphs_are_laid_out_as_in_the_headers)
{
    SAME_PLACE(launch_shape, shared_bytes, cudaLaunchConfig_t, dynamicSmemBytes);
    SAME_PLACE(launch_shape, shared_bytes, CUlaunchConfig, sharedMemBytes);
    SAME_PLACE(launch_config, stream, cudaLaunchConfig_t, stream);
    SAME_PLACE(launch_config, stream, CUlaunchConfig, hStream);
    SAME_PLACE(instantiation, result, cudaGraphInstantiateParams, result_out);
    SAME_PLACE(kernel_parameters, shape.shared_bytes, struct cudaKernelNodeParams, sharedMemBytes);
    SAME_PLACE(kernel_parameters, shape.block, CUDA_KERNEL_NODE_PARAMS, blockDimX);
    SAME_PLACE(kernel_attributes, carveout, struct cudaFuncAttributes, preferredShmemCarveout);
    SAME_PLACE(host_parameters, data, struct cudaHostNodeParams, userData);
    SAME_PLACE(update_result, from_node, cudaGraphExecUpdateResultInfo, errorFromNode);
}

START_TEST(memory_is_laid_out_as_in_the_headers)
{
    SAME_PLACE(allocation_properties, location.id, struct cudaMemPoolProps, location.id);
    SAME_PLACE(allocation_properties, location.id, CUmemAllocationProp, location.id);
    SAME_PLACE(allocation_node, address, struct cudaMemAllocNodeParams, dptr);
    SAME_PLACE(pointer_attributes, host_address, struct cudaPointerAttributes, hostPointer);
    SAME_PLACE(channel_format, kind, struct cudaChannelFormatDesc, f);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, copies_are_laid_out_as_in_the_headers);
    tcase_add_test(tests, kernels_and_graphs_are_laid_out_as_in_the_headers);
    tcase_add_test(tests, memory_is_laid_out_as_in_the_headers);
}
