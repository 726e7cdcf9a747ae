#include "probe.h"

#include <stdlib.h>

static int kind_of(const void *address)
{
    struct cudaPointerAttributes attributes;
    int error = cudaPointerGetAttributes(&attributes, address);

    if (error)
        return -error;
    return 1000 * attributes.type + 100 * (attributes.devicePointer == address) +
           10 * (attributes.hostPointer == address) + (attributes.device == 0);
}

PROBE(allocation)
{
    char *device = device_bytes(1000);
    char *pinned = pinned_bytes(1000);
    void *other = nullptr;
    size_t pitch = 0;
    size_t before = 0;
    size_t after = 0;
    size_t total = 0;

    SHOW((uintptr_t)device % 256);
    SHOW(cudaMalloc(nullptr, 4));
    SHOW(cudaMalloc(&other, SIZE_MAX));
    SHOW(cudaFree(device + 8));
    SHOW(cudaFree(pinned));
    SHOW(cudaFreeHost(device));
    SHOW(cudaFreeHost(pinned + 8));
    SHOW_BOTH(cudaMallocPitch(&other, &pitch, 100, 3), pitch);
    SHOW_BOTH(cudaMallocPitch(&other, &pitch, 0, 3), other == nullptr);
    SHOW_BOTH(cudaMallocHost(&other, 0), other == nullptr);
    SHOW(cudaHostAlloc(&other, 16, 0x100));
    SHOW_BOTH(cudaMallocManaged(&other, 0, cudaMemAttachGlobal), other == nullptr);
    SHOW(cudaMallocManaged(&other, 16, 0));
    SHOW(cudaMallocManaged(&other, (size_t)1 << 50, cudaMemAttachGlobal));
    SHOW(cudaMemGetInfo(&before, &total));
    SHOW(cudaMalloc(&other, (size_t)101 * MIB));
    SHOW_BOTH(cudaMemGetInfo(&after, &total), (before - after) / MIB);
    SHOW(cudaFree(other));
    SHOW_BOTH(cudaMemGetInfo(&after, &total), before - after);
    SHOW(cudaDeviceReset());
    SHOW(cudaFree(device));
    SHOW(cudaMalloc(&other, 4));
}

PROBE(host_memory)
{
    char *plain = aligned_alloc(4096, 8192);
    char *device = device_bytes(16);
    char *pinned = pinned_bytes(16);
    void *managed = nullptr;
    void *alias = nullptr;
    unsigned flags = 0;

    SHOW(cudaMallocManaged(&managed, 4096, cudaMemAttachGlobal));
    SHOW(kind_of(plain));
    SHOW(kind_of(nullptr));
    SHOW(kind_of(device + 1));
    SHOW(kind_of(pinned));
    SHOW(kind_of(managed));
    SHOW_BOTH(cudaHostGetDevicePointer(&alias, pinned + 4, 0), alias == pinned + 4);
    SHOW(cudaHostGetDevicePointer(&alias, device, 0));
    SHOW_BOTH(cudaHostGetFlags(&flags, pinned), flags);
    SHOW(cudaHostUnregister(plain));
    SHOW(cudaHostRegister(plain, 0, 0));
    SHOW(cudaHostRegister(nullptr, 16, 0));
    SHOW(cudaHostRegister(pinned, 16, 0));
    SHOW(cudaHostRegister(plain, 8192, 0));
    SHOW(cudaHostRegister(plain + 4096, 16, 0));
    SHOW(kind_of(plain));
    SHOW(cudaFreeHost(plain));
    SHOW(cudaHostUnregister(plain + 4096));
    SHOW(cudaHostUnregister(pinned));
    SHOW(cudaHostUnregister(plain));
    SHOW(cuMemAdvise((CUdeviceptr)managed, 4096, CU_MEM_ADVISE_SET_READ_MOSTLY,
                     (CUmemLocation){CU_MEM_LOCATION_TYPE_DEVICE, 0}));
    SHOW(cuMemAdvise((CUdeviceptr)device, 16, CU_MEM_ADVISE_SET_READ_MOSTLY,
                     (CUmemLocation){CU_MEM_LOCATION_TYPE_DEVICE, 0}));
    SHOW(cudaStreamAttachMemAsync(new_stream(0), managed, 0, cudaMemAttachSingle));
    SHOW(cudaFree(managed));
    free(plain);
}

PROBE(copies)
{
    int values[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    int back[8] = {};
    int *device = device_bytes(32);
    int *other = device_bytes(32);
    int *pinned = pinned_bytes(32);

    SHOW(cudaMemcpy(device, values, 32, cudaMemcpyHostToDevice));
    SHOW_BOTH(cudaMemcpy(other, device + 2, 8, cudaMemcpyDefault), device_int(other, 1));
    SHOW_BOTH(cudaMemcpy(back, values, 32, cudaMemcpyHostToHost), back[7]);
    SHOW(cudaMemcpy(device + 1, values, 32, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(pinned + 1, device, 32, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(device, values, 4, 9));
    SHOW(cudaMemcpy(back, device, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(device, values, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(device, values, 4, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(back, device, 4, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(back, values, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(other, device, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(other, device, 4, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy(pinned, device, 4, cudaMemcpyHostToDevice));
    SHOW_BOTH(cudaMemcpy2D(other, 8, values, 16, 4, 2, cudaMemcpyDefault), device_int(other, 2));
    SHOW(cudaMemcpy2D(other, 4, values, 16, 8, 2, cudaMemcpyDefault));
    SHOW(cudaMemcpy2D(other, 16, values, 4, 4, 3, cudaMemcpyDefault));
    SHOW(cudaMemcpyPeer(other, 0, device, 0, 4));
    SHOW(cudaMemcpyPeer(other, 99, device, 0, 4));
    SHOW_BOTH(cudaMemset(other, 0x101, 6), device_int(other, 0));
    SHOW_BOTH(cudaMemset2D(other, 16, 2, 4, 2), device_int(other, 4));
    SHOW(cudaMemset2D(other, 4, 2, 8, 2));
    SHOW(cudaMemset(back, 0, 4));
    SHOW(cudaMemset(nullptr, 0, 0));
    SHOW_BOTH(cudaMemset(pinned, 1, 4), pinned[0]);
    SHOW_BOTH(cuMemsetD32((CUdeviceptr)other, 77, 8), device_int(other, 7));
    SHOW_BOTH(cuMemsetD16((CUdeviceptr)other, 1, 3), device_int(other, 1));
    SHOW(cuMemsetD32((CUdeviceptr)other + 1, 77, 1));
    SHOW(cuMemcpyDtoH(back, (CUdeviceptr)values, 4));
}

PROBE(arrays)
{
    struct cudaChannelFormatDesc format = {32, 0, 0, 0, cudaChannelFormatKindSigned};
    struct cudaMemcpy3DParms copy = {.extent = {2, 2, 2}, .kind = cudaMemcpyHostToDevice};
    struct cudaResourceDesc resource = {.resType = cudaResourceTypeArray};
    struct cudaTextureDesc sampling = {};
    int values[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    int back = 0;
    cudaArray_t array = nullptr;
    cudaTextureObject_t texture = 0;
    struct cudaPitchedPtr block;

    SHOW(cudaMallocArray(&array, &format, 0, 2, 0));
    SHOW(cudaMallocArray(&array, &format, 4, 2, 0));
    SHOW(cudaMemcpy2DToArray(array, 0, 0, values, 16, 16, 2, cudaMemcpyHostToDevice));
    SHOW_BOTH(cudaMemcpy2DFromArray(&back, 4, array, 8, 1, 4, 1, cudaMemcpyDeviceToHost), back);
    SHOW(cudaMemcpy2DToArray(array, 0, 1, values, 16, 16, 2, cudaMemcpyHostToDevice));
    resource.res.array.array = array;
    SHOW(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    SHOW(cudaDestroyTextureObject(texture));
    SHOW(cudaFreeArray(array));
    SHOW(cudaFreeArray(nullptr));
    SHOW_BOTH(cudaMalloc3D(&block, (struct cudaExtent){8, 2, 2}), block.pitch);
    SHOW(cudaMalloc3DArray(&copy.dstArray, &format, copy.extent, 0));
    copy.srcPtr = (struct cudaPitchedPtr){values, 8, 2, 2};
    SHOW(cudaMemcpy3D(&copy));
    copy = (struct cudaMemcpy3DParms){.srcArray = copy.dstArray,
                                      .dstPtr = block,
                                      .extent = copy.extent,
                                      .kind = cudaMemcpyDeviceToDevice};
    SHOW_BOTH(cudaMemcpy3D(&copy), device_int(block.ptr, 3 * block.pitch / 4 + 1));
}

PROBE(symbols)
{
    int value = 42;
    size_t size = 0;
    void *address = nullptr;

    SHOW(cudaMemcpyToSymbol(device_table, &value, 4, 8, cudaMemcpyHostToDevice));
    SHOW_BOTH(cudaGetSymbolAddress(&address, device_table), device_int(address, 2));
    SHOW_BOTH(cudaGetSymbolSize(&size, device_table), size);
    SHOW(cudaMemcpyToSymbol(device_table, &value, 4, 14, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpyToSymbol(device_table, &value, 4, 0, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpyToSymbol(&value, &value, 4, 0, cudaMemcpyHostToDevice));
    SHOW_BOTH(cudaMemcpyFromSymbol(&value, constant_value, 4, 0, cudaMemcpyDeviceToHost), value);
    SHOW(cudaFree(address));
    *managed_value() = 9;
    SHOW(device_int(managed_value(), 0));
}

static long long pool_figure(cudaMemPool_t pool, enum cudaMemPoolAttr attribute)
{
    uint64_t value = 0;
    int error = cudaMemPoolGetAttribute(pool, attribute, &value);

    return error ? -error : (long long)value;
}

PROBE(pools)
{
    struct cudaMemPoolProps properties = {.allocType = cudaMemAllocationTypePinned,
                                          .location = {cudaMemLocationTypeDevice, 0}};
    cudaStream_t stream = new_stream(0);
    uint64_t threshold = 5 * (uint64_t)MIB;
    cudaMemPool_t pool = nullptr;
    void *address = nullptr;

    SHOW(cudaDeviceGetDefaultMemPool(&pool, 99));
    SHOW(cudaDeviceGetDefaultMemPool(&pool, 0));
    SHOW(cudaMemPoolDestroy(pool));
    SHOW_BOTH(cudaMallocAsync(&address, 0, stream), address == nullptr);
    SHOW(cudaFreeAsync(nullptr, stream));
    SHOW(cudaFreeAsync(&threshold, stream));
    SHOW(cudaMallocAsync(&address, 16, stream));
    SHOW(cudaFree(address));
    SHOW(cudaFreeAsync(device_bytes(16), stream));
    SHOW(cudaMemPoolCreate(&pool, &properties));
    SHOW(cudaMallocFromPoolAsync(&address, MIB, pool, stream));
    SHOW(pool_figure(pool, cudaMemPoolAttrUsedMemCurrent));
    SHOW(pool_figure(pool, cudaMemPoolAttrReservedMemCurrent));
    SHOW(cudaFreeAsync(address, stream));
    SHOW(cudaStreamSynchronize(stream));
    SHOW(cudaFreeAsync(address, stream));
    SHOW(pool_figure(pool, cudaMemPoolAttrUsedMemCurrent));
    SHOW(pool_figure(pool, cudaMemPoolAttrUsedMemHigh));
    SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
    SHOW(pool_figure(pool, cudaMemPoolAttrReleaseThreshold));
    SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &threshold));
    SHOW(cudaMemPoolDestroy(pool));
    SHOW(cudaMemPoolDestroy(nullptr));
}
