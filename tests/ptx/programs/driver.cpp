/* Code that reaches the device through the driver, and the driver's rarer calls. */
#define CUDA_ENABLE_DEPRECATED
#include "scenario.h"

#include <cstring>
#include <cuda.h>
#include <nvrtc.h>
#include <string>

#define SUCCEED(call) EXPECT(int(call) == 0)

static const std::string HEADER = ".version 8.0\n.target sm_75\n.address_size 64\n";
static const std::string CALLER = HEADER + R"(
    .extern .func (.param .b32 result) doubled(.param .b32 value);
    .visible .global .u32 total = 5;
    .visible .entry add(.param .u32 amount)
    {
        .reg .b32 value;
        .param .b32 argument, result;
        ld.param.u32 value, [amount];
        st.param.b32 [argument], value;
        call (result), doubled, (argument);
        ld.param.b32 value, [result];
        red.global.add.u32 [total], value;
    })";
static const std::string CALLEE = HEADER + R"(
    .visible .func (.param .b32 result) doubled(.param .b32 value)
    {
        .reg .b32 own;
        ld.param.b32 own, [value];
        add.u32 own, own, own;
        st.param.b32 [result], own;
    })";

static void start()
{
    CUcontext context;

    SUCCEED(cuInit(0));
    SUCCEED(cuDevicePrimaryCtxRetain(&context, 0));
    SUCCEED(cuCtxSetCurrent(context));
}

/* Launches add(10) on three threads, in the oldest way that there is. */
static void expect_sum_from(const void *image)
{
    CUmodule module;
    CUfunction kernel;
    CUdeviceptr address;
    size_t size;
    int total;

    SUCCEED(cuModuleLoadData(&module, image));
    SUCCEED(cuModuleGetFunction(&kernel, module, "add"));
    SUCCEED(cuFuncSetBlockShape(kernel, 3, 1, 1));
    SUCCEED(cuParamSeti(kernel, 0, 10));
    SUCCEED(cuParamSetSize(kernel, sizeof(int)));
    SUCCEED(cuLaunchGrid(kernel, 1, 1));
    SUCCEED(cuModuleGetGlobal(&address, &size, module, "total"));
    SUCCEED(cuMemcpyDtoH(&total, address, sizeof total));
    EXPECT(size == sizeof total && total == 5 + 3 * 20);
    EXPECT(cuModuleGetFunction(&kernel, module, "absent") == CUDA_ERROR_NOT_FOUND);
}

SCENARIO(linking)
{
    CUlinkState link;
    void *image;

    start();
    SUCCEED(cuLinkCreate(0, nullptr, nullptr, &link));
    for (std::string text : {CALLER, CALLEE})
        SUCCEED(cuLinkAddData(link, CU_JIT_INPUT_PTX, text.data(), text.size() + 1, "", 0, nullptr,
                              nullptr));
    SUCCEED(cuLinkComplete(link, &image, nullptr));
    expect_sum_from(image);
    SUCCEED(cuLinkDestroy(link));
}

SCENARIO(cubin_from_nvrtc)
{
    const char *source = R"(__device__ int total = 5;
        extern "C" __global__ void add(int amount) { atomicAdd(&total, 2 * amount); })";
    const char *option = "-arch=sm_90";
    nvrtcProgram program;
    size_t size;

    start();
    SUCCEED(nvrtcCreateProgram(&program, source, "add.cu", 0, nullptr, nullptr));
    SUCCEED(nvrtcCompileProgram(program, 1, &option));
    SUCCEED(nvrtcGetCUBINSize(program, &size));

    std::string cubin(size, '\0');

    SUCCEED(nvrtcGetCUBIN(program, cubin.data()));
    expect_sum_from(cubin.data());
}

/* A body is read when its kernel is first needed. */
static CUresult status_of(const std::string &text)
{
    CUmodule module;
    CUfunction kernel;
    CUresult status = cuModuleLoadData(&module, text.c_str());

    if (!status)
        status = cuModuleGetFunction(&kernel, module, "bad");
    return status ? status : cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr);
}

SCENARIO(bad_code)
{
    const std::string entry = HEADER + ".entry bad()\n";

    start();
    EXPECT(status_of(entry + "{\nmov.u32 missing, 1;\n}") == CUDA_ERROR_INVALID_PTX);
    EXPECT(status_of(entry + std::string(9999, '{') + std::string(9999, '}')) ==
           CUDA_ERROR_INVALID_PTX);
    EXPECT(status_of(entry + "{") == CUDA_ERROR_INVALID_PTX);
    EXPECT(status_of("neither code nor PTX") != CUDA_SUCCESS);
}

SCENARIO(array)
{
    const CUDA_ARRAY_DESCRIPTOR wanted = {8, 0, CU_AD_FORMAT_UNSIGNED_INT8, 1};
    CUDA_ARRAY_DESCRIPTOR described;
    CUarray array;
    char text[4];

    start();
    SUCCEED(cuArrayCreate(&array, &wanted));
    SUCCEED(cuArrayGetDescriptor(&described, array));
    SUCCEED(cuMemcpyHtoA(array, 0, "abcdefg", 8));
    SUCCEED(cuMemcpyAtoH(text, array, 4, sizeof text));
    EXPECT(described.Width == 8 && strcmp(text, "efg") == 0);
    SUCCEED(cuArrayDestroy(array));
}

SCENARIO(copied_stream_attributes)
{
    CUstream from, to;
    CUstreamAttrValue given = {.syncPolicy = CU_SYNC_POLICY_YIELD}, copied = {};

    start();
    SUCCEED(cuStreamCreate(&from, 0));
    SUCCEED(cuStreamCreate(&to, 0));
    SUCCEED(cuStreamSetAttribute(from, CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY, &given));
    SUCCEED(cuStreamCopyAttributes(to, from));
    SUCCEED(cuStreamGetAttribute(to, CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY, &copied));
    EXPECT(copied.syncPolicy == CU_SYNC_POLICY_YIELD);
}

SCENARIO(stream_with_no_current_context)
{
    static CUresult queried = CUDA_ERROR_UNKNOWN;
    CUstream stream;
    CUevent event;
    CUmemoryPool pool;
    CUdeviceptr address;

    start();
    SUCCEED(cuStreamCreate(&stream, 0));
    SUCCEED(cuEventCreate(&event, 0));
    SUCCEED(cuDeviceGetDefaultMemPool(&pool, 0));
    SUCCEED(cuLaunchHostFunc(
        stream, [](void *event) { queried = cuEventQuery(CUevent(event)); }, event));
    SUCCEED(cuCtxSetCurrent(nullptr));
    SUCCEED(cuMemAllocFromPoolAsync(&address, 4, pool, stream));
    SUCCEED(cuStreamSynchronize(stream));
    SUCCEED(queried);
}
