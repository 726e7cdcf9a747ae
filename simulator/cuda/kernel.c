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
    free(((struct kernel *)object)->legacy);
}

struct kernel *kernel_create(uint64_t handle, const char *name, struct gpu_module *module)
{
    struct kernel *kernel = object_create_as(handle, OBJECT_KERNEL, sizeof *kernel, nullptr);

    kernel->object.dispose = dispose;
    kernel->name = name;
    kernel->module = module;
    kernel->shared_bytes = -1;
    if (module)
        handle_list_append(&module->kernels, kernel->object.handle);
    return kernel;
}

struct kernel *kernel_find(const struct request *request, uint64_t handle, int *status)
{
    struct kernel *kernel = object_find(handle, OBJECT_KERNEL);
    bool is_driver = request_is_driver(request);

    *status = 0;
    if (kernel)
        return kernel;
    /* A runtime's registrations may not be seen, and those before an adoption never are. */
    if (handle && !object_was_issued(handle) && (!is_driver || adoption_has_begun()))
        return kernel_create(handle, nullptr, nullptr);
    *status = is_driver ? INVALID_HANDLE : STATUS_cudaErrorInvalidDeviceFunction;
    return nullptr;
}

/* The same, with its code found where it has any. */
static struct kernel *find_described(const struct request *request, uint64_t handle, int *status)
{
    struct kernel *kernel = kernel_find(request, handle, status);

    if (!kernel || kernel->code || !kernel->module)
        return kernel;
    if (gpu_module_code(kernel->module))
        kernel->code = executor->find_kernel(kernel->module->code, kernel->name);
    if (kernel->module->error)
        *status = gpu_module_refuse(request, kernel->module->error);
    return *status ? nullptr : kernel;
}

struct kernel *kernel_find_prepared(const struct request *request, uint64_t handle, int *status)
{
    struct kernel *kernel = find_described(request, handle, status);
    struct ptx_error err;

    if (kernel && kernel->code && kernel->code->has_ptx && !executor->prepare(kernel->code, &err))
        *status = gpu_module_refuse(request, &err);
    return *status ? nullptr : kernel;
}

static int static_shared_bytes(const struct kernel *kernel)
{
    return kernel->code ? (int)kernel->code->shared_bytes : 0;
}

int kernel_max_threads(const struct kernel *kernel)
{
    return kernel->code && kernel->code->max_threads ? (int)kernel->code->max_threads
                                                     : CARD_BLOCK_THREADS;
}

int kernel_max_shared_bytes(const struct kernel *kernel)
{
    int by_default = CARD_BLOCK_SHARED_BYTES - static_shared_bytes(kernel);

    if (kernel->shared_bytes >= 0)
        return kernel->shared_bytes;
    return by_default > 0 ? by_default : 0;
}

int model_register_kernel(struct request *request)
{
    kernel_create(argument(request, 1), argument_pointer(request, 3),
                  gpu_module_registered(request));
    return DECLINED;
}

int model_kernel_parameter(struct request *request)
{
    int status;
    const struct kernel *kernel = find_described(request, argument(request, 0), &status);
    uint64_t index = argument(request, 1);

    if (!kernel)
        return status;
    if (!kernel->code)
        return UNMODELLED;
    if (index >= kernel->code->parameter_count || !argument(request, 2))
        return INVALID_VALUE;
    reply_if_asked(request, 3, kernel->code->parameters[index].size);
    return reply(request, 2, kernel->code->parameters[index].offset);
}

int model_kernel_alias(struct request *request)
{
    int status;

    if (!kernel_find(request, argument(request, 1), &status))
        return status;
    return reply(request, 0, argument(request, 1));
}

int model_kernel_in_context(struct request *request)
{
    return model_kernel_alias(request);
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
    return kernel->module ? reply(request, 0, kernel->module->object.handle) : UNMODELLED;
}

int model_kernel_checked(struct request *request)
{
    int status;

    kernel_find(request, argument(request, 0), &status);
    return status;
}

/* The architecture of the code that runs. CUB insists on a true one. */
static int architecture_of(const struct kernel *kernel)
{
    return kernel->code && kernel->module ? (int)kernel->module->code->architecture
                                          : CARD_ARCHITECTURE;
}

static int attribute_of(const struct kernel *kernel, unsigned attribute)
{
    switch (attribute) {
    case VALUE_CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
        return kernel_max_threads(kernel);
    case VALUE_CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES:
        return static_shared_bytes(kernel);
    case VALUE_CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES:
        return kernel->code ? (int)kernel->code->local_bytes : 0;
    case VALUE_CU_FUNC_ATTRIBUTE_NUM_REGS:
        return REGISTERS;
    case VALUE_CU_FUNC_ATTRIBUTE_PTX_VERSION:
        return architecture_of(kernel);
    case VALUE_CU_FUNC_ATTRIBUTE_BINARY_VERSION:
        return CARD_ARCHITECTURE;
    case VALUE_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
        return kernel_max_shared_bytes(kernel);
    default:
        return kernel->settings ? kernel->settings[attribute] : 0;
    }
}

int model_kernel_attribute(struct request *request)
{
    int status;
    const struct kernel *kernel = kernel_find_prepared(request, argument(request, 2), &status);

    if (!kernel)
        return status;
    if (argument(request, 1) >= KERNEL_ATTRIBUTES)
        return INVALID_VALUE;
    return reply(request, 0, attribute_of(kernel, argument(request, 1)));
}

int model_kernel_attributes(struct request *request)
{
    int status;
    const struct kernel *kernel = kernel_find_prepared(request, argument(request, 1), &status);
    struct kernel_attributes *attributes = argument_pointer(request, 0);

    if (!attributes || !kernel)
        return attributes ? status : INVALID_VALUE;
    memset(attributes, 0, request_parameter(request, 0)->pointee_size);
    *attributes = (struct kernel_attributes){
        .shared_bytes = static_shared_bytes(kernel),
        .local_bytes = attribute_of(kernel, VALUE_CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
        .threads = kernel_max_threads(kernel),
        .registers = REGISTERS,
        .ptx_version = architecture_of(kernel),
        .binary_version = CARD_ARCHITECTURE,
        .dynamic_shared_bytes = kernel_max_shared_bytes(kernel),
        .carveout = -1};
    return 0;
}

int model_kernel_setting(struct request *request)
{
    bool is_kernel_last = request_function(request) == FN_cuKernelSetAttribute;
    int status;
    struct kernel *kernel =
        kernel_find_prepared(request, argument(request, is_kernel_last ? 2 : 0), &status);
    uint64_t attribute = argument(request, is_kernel_last ? 0 : 1);
    int value = argument_int(request, is_kernel_last ? 1 : 2);

    if (!kernel)
        return status;
    if (attribute == VALUE_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) {
        if (value < 0 || value > CARD_BLOCK_SHARED_OPT_IN_BYTES - static_shared_bytes(kernel))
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

    if (!threads || threads > CARD_BLOCK_THREADS ||
        shared_bytes > (uint64_t)kernel_max_shared_bytes(kernel))
        return 0;
    shared_bytes += static_shared_bytes(kernel);
    by_threads = CARD_PROCESSOR_THREADS / rounded_up(threads, CARD_WARP);
    by_memory = CARD_PROCESSOR_SHARED_BYTES / (shared_bytes + CARD_BLOCK_SHARED_RESERVED_BYTES);
    blocks = by_threads < by_memory ? by_threads : by_memory;
    return blocks < CARD_PROCESSOR_BLOCKS ? (int)blocks : CARD_PROCESSOR_BLOCKS;
}
