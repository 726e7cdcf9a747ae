/* Modules and libraries of kernels. The code in one is compressed, so any kernel name is found. */
#include "cuda/kernel.h"
#include "state/context.h"
#include "state/monitor.h"

#include <search.h>
#include <stdlib.h>
#include <unistd.h>

struct named_kernel {
    char *name;
    uint64_t handle;
};

struct module {
    struct object object;
    void *kernels; /* a tree of struct named_kernel */
};

static void free_kernel(void *entry)
{
    struct named_kernel *kernel = entry;

    object_destroy_handle(kernel->handle, OBJECT_KERNEL);
    free(kernel->name);
    free(kernel);
}

static void dispose(void *object)
{
    tdestroy(((struct module *)object)->kernels, free_kernel);
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const struct named_kernel *)left)->name,
                  ((const struct named_kernel *)right)->name);
}

/* A fat binary, the wrapper of one, a cubin, or PTX text. */
static bool is_image(const char *image)
{
    return !strncmp(image, "\x50\xed\x55\xba", 4) || !strncmp(image, "\xb1\x43\x62\x46", 4) ||
           !strncmp(image, "\177ELF", 4) || strstr(image, ".version");
}

static int load(struct request *request)
{
    enum function_id function = request_function(request);
    bool is_file = function == FN_cuModuleLoad || function == FN_cuLibraryLoadFromFile ||
                   function == FN_cudaLibraryLoadFromFile;
    const char *source = argument_pointer(request, 1);
    const struct object *module;

    if (!argument(request, 0) || !source)
        return INVALID_VALUE;
    if (is_file && access(source, R_OK) != 0)
        return STATUS_CUDA_ERROR_FILE_NOT_FOUND;
    if (!is_file && !is_image(source))
        return STATUS_CUDA_ERROR_INVALID_IMAGE;
    module = kernel_module_create(0, request->context);
    return reply(request, 0, module->handle);
}

struct object *kernel_module_create(uint64_t handle, struct context *context)
{
    struct module *module = object_create_as(handle, RESOURCE_MODULE, sizeof *module, context);

    module->object.dispose = dispose;
    return &module->object;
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

int model_module_kernel(struct request *request)
{
    struct module *module = object_find(argument(request, 1), RESOURCE_MODULE);
    struct named_kernel key = {.name = argument_pointer(request, 2)};
    struct named_kernel **found;
    struct kernel *kernel;

    if (!module)
        return INVALID_HANDLE;
    if (!argument(request, 0) || !key.name)
        return INVALID_VALUE;
    found = tsearch(&key, &module->kernels, compare_names);
    if (!found)
        monitor_give_up("memory");
    if (*found == &key) {
        key.name = heap_copy(key.name, strlen(key.name) + 1);
        kernel = kernel_create(0, key.name);
        kernel->module = module->object.handle;
        key.handle = kernel->object.handle;
        *found = heap_copy(&key, sizeof key);
    }
    return reply(request, 0, (*found)->handle);
}

int model_loading_mode(struct request *request)
{
    return reply(request, 0, VALUE_CU_MODULE_LAZY_LOADING);
}
