#include "cuda/kernel.h"

#include "cuda/card.h"
#include "cuda/structs.h"
#include "state/adoption.h"
#include "state/host_thread.h"
#include "state/monitor.h"
#include "state/storage.h"

#include <stdlib.h>

constexpr int REGISTERS = 32;

static void dispose(void *object)
{
    free(((struct kernel *)object)->settings);
}

struct kernel *kernel_create(uint64_t handle, const char *name)
{
    struct kernel *kernel = object_create_as(handle, OBJECT_KERNEL, sizeof *kernel, nullptr);

    kernel->object.dispose = dispose;
    kernel->name = name;
    kernel->shared_bytes = CARD_BLOCK_SHARED_BYTES;
    return kernel;
}

struct kernel *kernel_find(const struct request *request, uint64_t handle, int *status)
{
    struct kernel *kernel = object_find(handle, OBJECT_KERNEL);
    bool is_driver = request_is_driver(request);

    *status = 0;
    if (kernel)
        return kernel;
    /* A stripped runtime's registrations are not seen, and nor are those before an adoption. */
    if (handle && !object_was_issued(handle) && (!is_driver || adoption_has_begun()))
        return kernel_create(handle, nullptr);
    *status = is_driver ? INVALID_HANDLE : STATUS_cudaErrorInvalidDeviceFunction;
    return nullptr;
}

int model_register_binary(struct request *request)
{
    request->thread->binary = argument_pointer(request, 0);
    return DECLINED;
}

int model_register_kernel(struct request *request)
{
    kernel_create(argument(request, 1), argument_pointer(request, 3))->binary =
        request->thread->binary;
    return DECLINED;
}

int model_kernel_alias(struct request *request)
{
    int status;

    if (!kernel_find(request, argument(request, 1), &status))
        return status;
    return reply(request, 0, argument(request, 1));
}

int model_kernel_name(struct request *request)
{
    int status;
    const struct kernel *kernel = kernel_find(request, argument(request, 1), &status);

    if (!kernel)
        return status;
    if (!kernel->name)
        return STATUS_cudaErrorInvalidDeviceFunction;
    return reply(request, 0, (uintptr_t)kernel->name);
}

int model_kernel_module(struct request *request)
{
    int status;
    const struct kernel *kernel = kernel_find(request, argument(request, 1), &status);

    if (!kernel)
        return status;
    return kernel->module ? reply(request, 0, kernel->module) : UNMODELLED;
}

int model_kernel_checked(struct request *request)
{
    int status;

    kernel_find(request, argument(request, 0), &status);
    return status;
}

/* The architecture of the code that the card would choose. CUB insists on a true one. */
static int architecture_in(const void *binary)
{
    constexpr int WRAPPER_MAGIC = 0x466243b1;
    const struct {
        uint32_t magic, version;
        const struct {
            uint32_t magic;
            uint16_t version, header_size;
            uint64_t size;
        } *images;
    } *wrapper = binary;
    struct {
        uint32_t kind, header_size;
        uint64_t size;
        uint32_t unknown[3], architecture;
    } image;
    uint32_t best = 0;

    if (!wrapper || wrapper->magic != WRAPPER_MAGIC)
        return CARD_ARCHITECTURE;

    const char *next = (const char *)wrapper->images + wrapper->images->header_size;

    for (const char *end = next + wrapper->images->size; next < end;
         next += image.header_size + image.size) {
        memcpy(&image, next, sizeof image);
        if (!best || (image.architecture <= CARD_ARCHITECTURE &&
                      (image.architecture > best || best > CARD_ARCHITECTURE)))
            best = image.architecture;
    }
    return best ? (int)best : CARD_ARCHITECTURE;
}

static int attribute_of(const struct kernel *kernel, unsigned attribute)
{
    switch (attribute) {
    case VALUE_CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
        return CARD_BLOCK_THREADS;
    case VALUE_CU_FUNC_ATTRIBUTE_NUM_REGS:
        return REGISTERS;
    case VALUE_CU_FUNC_ATTRIBUTE_PTX_VERSION:
        return architecture_in(kernel->binary);
    case VALUE_CU_FUNC_ATTRIBUTE_BINARY_VERSION:
        return CARD_ARCHITECTURE;
    case VALUE_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
        return kernel->shared_bytes;
    default:
        return kernel->settings ? kernel->settings[attribute] : 0;
    }
}

int model_kernel_attribute(struct request *request)
{
    int status;
    const struct kernel *kernel = kernel_find(request, argument(request, 2), &status);

    if (!kernel)
        return status;
    if (argument(request, 1) >= KERNEL_ATTRIBUTES)
        return INVALID_VALUE;
    return reply(request, 0, attribute_of(kernel, argument(request, 1)));
}

int model_kernel_attributes(struct request *request)
{
    int status;
    const struct kernel *kernel = kernel_find(request, argument(request, 1), &status);
    struct kernel_attributes *attributes = argument_pointer(request, 0);

    if (!attributes || !kernel)
        return attributes ? status : INVALID_VALUE;
    memset(attributes, 0, request_parameter(request, 0)->pointee_size);
    *attributes = (struct kernel_attributes){.threads = CARD_BLOCK_THREADS,
                                             .registers = REGISTERS,
                                             .ptx_version = architecture_in(kernel->binary),
                                             .binary_version = CARD_ARCHITECTURE,
                                             .dynamic_shared_bytes = kernel->shared_bytes,
                                             .carveout = -1};
    return 0;
}

int model_kernel_setting(struct request *request)
{
    bool is_kernel_last = request_function(request) == FN_cuKernelSetAttribute;
    int status;
    struct kernel *kernel =
        kernel_find(request, argument(request, is_kernel_last ? 2 : 0), &status);
    uint64_t attribute = argument(request, is_kernel_last ? 0 : 1);
    int value = argument_int(request, is_kernel_last ? 1 : 2);

    if (!kernel)
        return status;
    if (attribute == VALUE_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) {
        if (value < 0 || value > CARD_BLOCK_SHARED_OPT_IN_BYTES)
            return INVALID_VALUE;
        kernel->shared_bytes = value;
        return 0;
    }
    if (attribute < VALUE_CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT ||
        attribute >= KERNEL_ATTRIBUTES)
        return INVALID_VALUE;
    if (!kernel->settings)
        kernel->settings = heap_zeroed(KERNEL_ATTRIBUTES * sizeof *kernel->settings);
    kernel->settings[attribute] = value;
    return 0;
}

int kernel_occupancy(const struct kernel *kernel, uint64_t threads, uint64_t shared_bytes)
{
    uint64_t by_threads;
    uint64_t by_memory;
    uint64_t blocks;

    if (!threads || threads > CARD_BLOCK_THREADS || shared_bytes > (uint64_t)kernel->shared_bytes)
        return 0;
    by_threads = CARD_PROCESSOR_THREADS / rounded_up(threads, CARD_WARP);
    by_memory = CARD_PROCESSOR_SHARED_BYTES / (shared_bytes + CARD_BLOCK_SHARED_RESERVED_BYTES);
    blocks = by_threads < by_memory ? by_threads : by_memory;
    return blocks < CARD_PROCESSOR_BLOCKS ? (int)blocks : CARD_PROCESSOR_BLOCKS;
}
