#include "probe.h"

static const char PTX[] = ".version 7.0\n.target sm_75\n.address_size 64\n"
                          ".visible .entry nothing() { ret; }\n";

PROBE(contexts)
{
    CUcontext context = nullptr;
    CUcontext current = nullptr;
    CUdeviceptr address = 0;
    CUdevice device = 0;
    unsigned flags = 0;
    int value = 0;

    SHOW(cuDeviceGetCount(&value));
    SHOW(cuCtxGetCurrent(&current));
    SHOW(cuDriverGetVersion(&value));
    SHOW(cuInit(1));
    SHOW(cuInit(0));
    SHOW(cuDeviceGet(&device, 99));
    SHOW(cuMemAlloc(&address, 4));
    SHOW(cuCtxGetDevice(&device));
    SHOW(cuCtxPopCurrent(&current));
    SHOW(cuCtxPushCurrent(nullptr));
    SHOW(cuCtxDestroy(nullptr));
    SHOW(cuDevicePrimaryCtxRelease(0));
    SHOW(cuCtxCreate(&context, nullptr, 0, 0));
    SHOW(cuMemAlloc(&address, 0));
    SHOW(cuMemFree(0));
    SHOW(cuMemAlloc(&address, 4));
    SHOW(cudaMemset((void *)address, 0, 4));
    SHOW_BOTH(cuDevicePrimaryCtxGetState(0, &flags, &value), value);
    SHOW(cuCtxPushCurrent(context));
    SHOW(cuCtxDestroy(context));
    SHOW(cuMemAlloc(&address, 4));
    SHOW(cudaSetDevice(0));
    SHOW(cudaFree((void *)address));
    SHOW(cuDevicePrimaryCtxRetain(&context, 0));
    SHOW_BOTH(cuCtxGetCurrent(&current), current == context);
    SHOW(cuDevicePrimaryCtxRelease(0));
    SHOW_BOTH(cuDevicePrimaryCtxGetState(0, &flags, &value), value);
    SHOW(cudaDeviceReset());
    SHOW_BOTH(cuDevicePrimaryCtxGetState(0, &flags, &value), value);
    SHOW(cuMemAlloc(&address, 4));
}

PROBE(modules)
{
    CUmodule module = nullptr;
    CUlibrary library = nullptr;
    CUfunction function = nullptr;
    CUkernel kernel = nullptr;
    const char *name = "";

    cudaSetDevice(0);
    SHOW(cuModuleLoad(&module, "/no/such/file"));
    SHOW(cuModuleLoadData(&module, nullptr));
    SHOW(cuModuleLoadData(&module, "rubbish"));
    SHOW(cuModuleLoadData(&module, PTX));
    SHOW(cuModuleGetFunction(&function, nullptr, "nothing"));
    SHOW(cuModuleGetFunction(&function, module, "nothing"));
    SHOW_BOTH(cuFuncGetName(&name, function), strcmp(name, "nothing"));
    SHOW(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
    SHOW(cuLaunchKernel(function, 1, 1, 1, 4096, 1, 1, 0, nullptr, nullptr, nullptr));
    SHOW(cuLaunchKernel(nullptr, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
    SHOW(cuCtxSynchronize());
    SHOW(cuModuleUnload(module));
    SHOW(cuModuleUnload(nullptr));
    SHOW(cuLibraryLoadData(&library, PTX, nullptr, nullptr, 0, nullptr, nullptr, 0));
    SHOW(cuLibraryGetKernel(&kernel, library, "nothing"));
    SHOW_BOTH(cuKernelGetName(&name, kernel), strcmp(name, "nothing"));
    SHOW(cuKernelGetFunction(&function, kernel));
    SHOW(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
    SHOW(cuCtxSynchronize());
    SHOW(cuLibraryUnload(library));
    SHOW(cuStreamDestroy(nullptr));
    SHOW(cuEventDestroy(nullptr));
}

PROBE(entry_points)
{
    CUdriverProcAddressQueryResult found = 0;
    enum cudaDriverEntryPointQueryResult result = 0;
    const char *text = "";
    void *entry = nullptr;

    SHOW_BOTH(cuGetProcAddress("cuMemAlloc", &entry, 12000, 0, &found), entry == cuMemAlloc);
    SHOW_BOTH(cuGetProcAddress("cuCtxCreate", &entry, 12050, 0, &found), entry == cuCtxCreate);
    SHOW_BOTH(cuGetProcAddress("cuCtxCreate", &entry, 12000, 0, &found), entry == cuCtxCreate);
    SHOW_BOTH(cuGetProcAddress("cuMemcpy", &entry, 12000, 2, &found), entry == cuMemcpy);
    SHOW_BOTH(cuGetProcAddress("cuNothing", &entry, 12000, 0, &found), found);
    SHOW(entry == nullptr);
    SHOW_BOTH(cudaGetDriverEntryPointByVersion("cuInit", &entry, 12000, 0, &result),
              entry == cuInit);
    SHOW_BOTH(cudaGetDriverEntryPointByVersion("cuNothing", &entry, 12000, 0, &result), result);
    SHOW_BOTH(cuGetErrorName(2, &text), strcmp(text, "CUDA_ERROR_OUT_OF_MEMORY"));
    SHOW_BOTH(cuGetErrorString(12345, &text), text == nullptr);
}

PROBE(virtual_memory)
{
    const CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                            .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
    const CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    const int values[2] = {3, 4};
    CUmemGenericAllocationHandle handle = 0;
    CUdeviceptr start = 0;
    size_t step = 0;

    cudaSetDevice(0);
    SHOW_BOTH(cuMemGetAllocationGranularity(&step, &properties, 0), step);
    SHOW(cuMemCreate(&handle, 4096, &properties, 0));
    SHOW(cuMemCreate(&handle, (size_t)1 << 44, &properties, 0));
    SHOW(cuMemAddressReserve(&start, 100, 0, 0, 0));
    SHOW(cuMemAddressReserve(&start, 4 * step, 0, 0, 0));
    SHOW(cuMemCreate(&handle, step, &properties, 0));
    SHOW(cuMemMap(start, 2 * step, 0, handle, 0));
    SHOW(cuMemMap(start, step, 0, handle, 0));
    SHOW(cuMemMap(start, step, 0, handle, 0));
    SHOW(cuMemMap(start + step, step, 0, handle, 0));
    SHOW(cuMemRelease(handle));
    SHOW(cuMemsetD8(start, 0, 4));
    SHOW(cuMemSetAccess(start, 3 * step, &access, 1));
    SHOW(cuMemSetAccess(start, 2 * step, &access, 1));
    SHOW_BOTH(cuMemcpyHtoD(start + step - 4, values, 8), device_int((void *)start, 0));
    SHOW(cuMemsetD8(start + 2 * step - 4, 0, 8));
    SHOW(cuMemFree(start));
    SHOW(cuMemAddressFree(start, 4 * step));
    SHOW(cuMemUnmap(start, 2 * step));
    SHOW(cuMemUnmap(start, step));
    SHOW(cuMemAddressFree(start, step));
    SHOW(cuMemAddressFree(start, 4 * step));
    SHOW(cuMemRelease(0));
}

PROBE(driver_pointers)
{
    CUdeviceptr device = (CUdeviceptr)device_bytes(1000);
    CUdeviceptr base = 0;
    size_t size = 0;
    int value = -1;
    CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    void *output = &value;
    const CUDA_MEMCPY2D copy = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                                .srcHost = (int[]){1, 2, 3, 4},
                                .srcPitch = 8,
                                .srcXInBytes = 4,
                                .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                                .dstDevice = device,
                                .dstPitch = 4,
                                .WidthInBytes = 4,
                                .Height = 2};

    SHOW_BOTH(cuMemGetAddressRange(&base, &size, device + 9), size);
    SHOW(cuMemGetAddressRange(&base, &size, (CUdeviceptr)&value));
    SHOW_BOTH(cuPointerGetAttribute(&value, attribute, device), value);
    SHOW(cuPointerGetAttribute(&value, attribute, (CUdeviceptr)&value));
    SHOW(cuPointerGetAttribute(&base, CU_POINTER_ATTRIBUTE_HOST_POINTER, device));
    SHOW_BOTH(cuPointerGetAttributes(1, &attribute, &output, (CUdeviceptr)&value), value);
    SHOW_BOTH(cuMemcpy2DUnaligned(&copy), device_int((void *)device, 1));
}
