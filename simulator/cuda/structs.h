/* The vendor's structs that are the same in CUDA 12 and 13, so that no toolkit is needed to build.
 * tests/unit/simulator/test_structs.c holds them against the real headers. */
#pragma once

#include <stdint.h>

struct dimensions { /* dim3 */
    uint32_t x, y, z;
};

struct extent { /* cudaExtent, cudaPos */
    uint64_t width, height, depth;
};

struct pitched_pointer {
    uint64_t address, pitch, width, height;
};

struct location { /* cudaMemLocation */
    int type, id;
};

struct channel_format {
    int bits[4];
    int kind;
};

/* The start of cudaMemPoolProps and of CUmemAllocationProp. */
struct allocation_properties {
    int type, handle_types;
    struct location location;
};

struct runtime_copy_side {
    uint64_t array;
    struct extent position;
    struct pitched_pointer pointer;
};

struct runtime_copy { /* cudaMemcpy3DParms */
    struct runtime_copy_side from, to;
    struct extent extent;
    int kind;
};

struct driver_copy_place {
    int type;
    uint64_t host, device, array;
};

struct driver_copy_2d { /* CUDA_MEMCPY2D */
    struct driver_side_2d {
        uint64_t x, y;
        struct driver_copy_place place;
        uint64_t pitch;
    } from, to;
    uint64_t width, height;
};

struct driver_copy_3d { /* CUDA_MEMCPY3D, CUDA_MEMCPY3D_PEER */
    struct driver_side_3d {
        struct extent position;
        uint64_t level;
        struct driver_copy_place place;
        uint64_t context, pitch, height;
    } from, to;
    struct extent extent;
};

struct fill_parameters { /* cudaMemsetParams */
    uint64_t address, pitch;
    uint32_t value, element_size;
    uint64_t width, height;
};

struct launch_shape {
    struct dimensions grid, block;
    uint32_t shared_bytes;
};

struct kernel_parameters { /* the start of cudaKernelNodeParams */
    uint64_t function;
    struct launch_shape shape;
};

struct host_parameters { /* cudaHostNodeParams */
    void (*function)(void *data);
    void *data;
};

struct allocation_node { /* cudaMemAllocNodeParams */
    struct allocation_properties properties;
    char other_properties[72];
    uint64_t access, access_count, size, address;
};

struct pointer_attributes { /* the start of cudaPointerAttributes */
    int type, device;
    uint64_t device_address, host_address;
};

struct update_result { /* cudaGraphExecUpdateResultInfo */
    int result;
    uint64_t node, from_node;
};

struct kernel_attributes { /* the start of cudaFuncAttributes */
    uint64_t shared_bytes, constant_bytes, local_bytes;
    int threads, registers, ptx_version, binary_version, cache_mode, dynamic_shared_bytes, carveout;
};

struct launch_config { /* the start of CUlaunchConfig and of cudaLaunchConfig_t */
    struct launch_shape shape;
    uint64_t stream;
};

struct instantiation { /* cudaGraphInstantiateParams */
    uint64_t flags, upload_stream, failed_node;
    int result;
};
