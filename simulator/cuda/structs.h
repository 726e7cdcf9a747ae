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

struct driver_format {
    int type;
    unsigned channels;
};

struct driver_array_2d { /* CUDA_ARRAY_DESCRIPTOR */
    uint64_t width, height;
    struct driver_format format;
};

struct driver_array_3d { /* CUDA_ARRAY3D_DESCRIPTOR */
    struct extent extent;
    struct driver_format format;
    unsigned flags;
};

/* `address` may be an array. `sizes` are a length in bytes, or a width, a height and a pitch. */
struct runtime_resource { /* cudaResourceDesc */
    int type;
    uint64_t address;
    struct channel_format format;
    uint64_t sizes[3];
};

struct driver_resource { /* the start of CUDA_RESOURCE_DESC */
    int type;
    uint64_t address;
    struct driver_format format;
    uint64_t sizes[3];
};

struct runtime_sampling { /* the start of cudaTextureDesc */
    unsigned edges[3];
    int interpolates, has_unit_values, is_srgb;
    float border[4];
    int has_unit_coordinates;
};

struct driver_sampling { /* the start of CUDA_TEXTURE_DESC */
    unsigned edges[3];
    int interpolates, flags, for_mipmaps[5];
    float border[4];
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
    void **arguments, **extra;
    uint64_t kernel; /* only in the driver's newer form, for when `function` is 0 */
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

struct launch_config { /* CUlaunchConfig, cudaLaunchConfig_t */
    struct launch_shape shape;
    uint64_t stream;
    const struct launch_attribute {
        int id;
        alignas(8) int value[16];
    } *attributes;
    uint32_t attribute_count;
};

struct instantiation { /* cudaGraphInstantiateParams */
    uint64_t flags, upload_stream, failed_node;
    int result;
};
