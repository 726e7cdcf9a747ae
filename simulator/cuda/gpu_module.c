#include "cuda/gpu_module.h"

#include "cuda/card.h"
#include "cuda/kernel.h"
#include "state/blocks.h"
#include "state/monitor.h"
#include "state/remark.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* The values of CUjit_option. Each log's size follows it. */
enum { OPTION_WALL_TIME = 2, OPTION_INFO_LOG = 3, OPTION_ERROR_LOG = 5 };

static void release_variables(struct handle_list *addresses)
{
    for (size_t index = 0; index < addresses->count; index++) {
        struct block *block = block_at(addresses->items[index]);

        if (block && block->is_held)
            block_destroy(block);
    }
    handle_list_clear(addresses);
}

static void dispose(void *object)
{
    struct gpu_module *module = object;

    for (size_t index = 0; index < module->kernels.count; index++) {
        struct kernel *kernel = object_find(module->kernels.items[index], OBJECT_KERNEL);

        if (kernel && kernel->module == module)
            object_destroy(kernel);
    }
    if (module->code) {
        for (size_t index = 0; index < module->code->variable_count; index++)
            release_variables(&module->placements[index]);
        executor->unload(module->code);
    }
    handle_list_clear(&module->kernels);
    handle_list_clear(&module->managed);
    free(module->kernel_handles);
    free(module->placements);
    free(module->error);
}

struct gpu_module *gpu_module_create(uint64_t handle, struct context *context)
{
    struct gpu_module *module = object_create_as(handle, RESOURCE_MODULE, sizeof *module, context);

    module->object.dispose = dispose;
    return module;
}

static void set_code(struct gpu_module *module, struct ptx_module *code)
{
    module->code = code;
    module->kernel_handles = heap_zeroed(code->kernel_count * sizeof *module->kernel_handles);
    module->placements = heap_zeroed(code->variable_count * sizeof *module->placements);
}

int model_register_binary(struct request *request)
{
    request->thread->binary = argument_pointer(request, 0);
    return DECLINED;
}

struct gpu_module *gpu_module_registered(const struct request *request)
{
    struct gpu_module *module = object_find(argument(request, 0), RESOURCE_MODULE);

    /* After a dlclose(), the runtime may give a new binary the handle of an old one. */
    if (!module || request->thread->binary) {
        module = gpu_module_create(argument(request, 0), nullptr);
        module->binary = request->thread->binary;
        request->thread->binary = nullptr;
    }
    return module;
}

struct ptx_module *gpu_module_code(struct gpu_module *module)
{
    struct ptx_error err;

    if (!module || !module->binary)
        return module ? module->code : nullptr;

    struct ptx_module *code =
        executor->load(module->binary, PTX_SIZE_UNKNOWN, CARD_ARCHITECTURE, &err);

    module->binary = nullptr;
    if (code)
        set_code(module, code);
    else
        module->error = heap_copy(&err, sizeof err);
    return code;
}

int gpu_module_refuse(const struct request *request, const struct ptx_error *err)
{
    remark_make(REMARK_BAD_CODE, "the simulated device refuses the module: %s", err->text);
    if (err->problem == PTX_BAD_TEXT)
        return STATUS_CUDA_ERROR_INVALID_PTX;
    return request_is_driver(request) ? STATUS_CUDA_ERROR_INVALID_IMAGE
                                      : STATUS_cudaErrorInvalidKernelImage;
}

struct ptx_bytes gpu_module_read_file(const char *path)
{
    constexpr size_t MAX_FILE_BYTES = 1ULL << 31;
    struct ptx_bytes contents = {};
    FILE *file = fopen(path, "rbe");
    struct stat status;

    if (!file)
        return contents;
    if (fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode)) {
        contents.size = least(status.st_size, MAX_FILE_BYTES);
        contents.bytes = heap_resize(nullptr, contents.size);
        contents.size = fread(contents.bytes, 1, contents.size, file);
    }
    fclose(file);
    return contents;
}

static void write_log(uint64_t count, const int *options, void **values, int log, const char *text)
{
    char *buffer = nullptr;
    void **size = nullptr;

    for (uint64_t index = 0; index < count; index++) {
        if (options[index] == log)
            buffer = values[index];
        if (options[index] == log + 1)
            size = &values[index];
    }
    if (buffer && size)
        snprintf(buffer, (unsigned)(uintptr_t)*size, "%s", text);
}

void gpu_module_write_logs(uint64_t count, const int *options, void **values, const char *error)
{
    if (!options || !values)
        return;
    for (uint64_t index = 0; index < count; index++)
        if (options[index] == OPTION_WALL_TIME)
            values[index] = nullptr;
    write_log(count, options, values, OPTION_INFO_LOG, "");
    write_log(count, options, values, OPTION_ERROR_LOG, error);
}

static int load(struct request *request)
{
    enum function_id function = request_function(request);
    bool is_file = function == FN_cuModuleLoad || function == FN_cuLibraryLoadFromFile ||
                   function == FN_cudaLibraryLoadFromFile;
    struct ptx_bytes image = {argument_pointer(request, 1), PTX_SIZE_UNKNOWN};
    unsigned options = function == FN_cuModuleLoadDataEx ? 3 : 2;
    struct ptx_error err = {};

    if (!argument(request, 0) || !image.bytes)
        return INVALID_VALUE;
    if (is_file)
        image = gpu_module_read_file(image.bytes);
    if (!image.bytes)
        return STATUS_CUDA_ERROR_FILE_NOT_FOUND;

    struct ptx_module *code = executor->load(image.bytes, image.size, CARD_ARCHITECTURE, &err);

    if (is_file)
        free(image.bytes);
    gpu_module_write_logs(argument(request, options == 3 ? 2 : 4),
                          argument_pointer(request, options),
                          argument_pointer(request, options + 1), err.text);
    if (!code)
        return gpu_module_refuse(request, &err);

    struct gpu_module *module = gpu_module_create(0, request->context);

    set_code(module, code);
    return reply(request, 0, module->object.handle);
}

int model_module_load(struct request *request)
{
    return load(request);
}

/* A library belongs to no context. */
int model_library_load(struct request *request)
{
    return load(request);
}

int model_library_module(struct request *request)
{
    return object_find(argument(request, 1), RESOURCE_MODULE)
               ? reply(request, 0, argument(request, 1))
               : INVALID_HANDLE;
}

static uint64_t handle_for(struct gpu_module *module, struct ptx_kernel *code)
{
    uint64_t *handle = &module->kernel_handles[code->index];

    if (!*handle)
        *handle = kernel_create(0, code->name, module)->object.handle;
    return *handle;
}

int model_module_kernel(struct request *request)
{
    struct gpu_module *module = object_find(argument(request, 1), RESOURCE_MODULE);
    const char *name = argument_pointer(request, 2);

    if (!module)
        return INVALID_HANDLE;
    if (!argument(request, 0) || !name)
        return INVALID_VALUE;

    struct ptx_kernel *code =
        gpu_module_code(module) ? executor->find_kernel(module->code, name) : nullptr;

    return code ? reply(request, 0, handle_for(module, code)) : STATUS_CUDA_ERROR_NOT_FOUND;
}

int model_module_kernels(struct request *request)
{
    bool is_count = argument_count(request) == 2;
    struct gpu_module *module = object_find(argument(request, is_count ? 1 : 2), RESOURCE_MODULE);
    const struct ptx_module *code = gpu_module_code(module);
    uint64_t *handles = argument_pointer(request, 0);

    if (!code)
        return INVALID_HANDLE;
    if (is_count || !handles)
        return reply(request, 0, code->kernel_count);
    for (uint64_t index = 0; index < least(code->kernel_count, argument(request, 1)); index++)
        handles[index] = handle_for(module, code->kernels[index]);
    return 0;
}

int model_loading_mode(struct request *request)
{
    return reply(request, 0, VALUE_CU_MODULE_LAZY_LOADING);
}
