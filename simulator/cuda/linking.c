/* Code that is made while the program runs: the driver's linker, and NVRTC's cubins. */
#include "cuda/card.h"
#include "cuda/gpu_module.h"
#include "state/adoption.h"
#include "state/monitor.h"

#include <stdlib.h>

/* The values of CUjitInputType. */
enum { INPUT_OBJECT = 3, INPUT_LIBRARY, INPUT_NVVM };

struct link {
    struct object object;
    struct ptx_bytes image;
    uint64_t option_count;
    const int *options; /* the program keeps these arrays for as long as the link */
    void **values;
};

static void dispose(void *object)
{
    free(((struct link *)object)->image.bytes);
}

int model_link_create(struct request *request)
{
    if (!argument(request, 3))
        return INVALID_VALUE;

    struct link *link = object_create(OBJECT_LINK, sizeof *link, nullptr);

    link->object.dispose = dispose;
    link->option_count = argument(request, 0);
    link->options = argument_pointer(request, 1);
    link->values = argument_pointer(request, 2);
    return reply(request, 3, link->object.handle);
}

int model_link_add(struct request *request)
{
    struct link *link = object_find(argument(request, 0), OBJECT_LINK);
    bool is_file = request_function(request) == FN_cuLinkAddFile;
    struct ptx_bytes input = {argument_pointer(request, 2), argument(request, 3)};
    uint64_t type = argument(request, 1);
    struct ptx_error err = {};

    if (!link || !input.bytes)
        return link ? INVALID_VALUE : INVALID_HANDLE;
    if (type == INPUT_OBJECT || type >= INPUT_NVVM)
        return UNMODELLED;
    if (is_file)
        input = gpu_module_read_file(input.bytes);
    if (!input.bytes)
        return STATUS_CUDA_ERROR_FILE_NOT_FOUND;

    /* A call of a library's function is announced when a kernel reaches it. */
    bool is_added = type == INPUT_LIBRARY ||
                    executor->join(&link->image, input.bytes, input.size, CARD_ARCHITECTURE, &err);
    struct ptx_module *code =
        is_added && link->image.bytes
            ? executor->load(link->image.bytes, link->image.size, CARD_ARCHITECTURE, &err)
            : nullptr;

    if (code)
        executor->unload(code);
    if (is_file)
        free(input.bytes);
    gpu_module_write_logs(link->option_count, link->options, link->values, err.text);
    return err.problem ? gpu_module_refuse(request, &err) : 0;
}

int model_link_complete(struct request *request)
{
    const struct link *link = object_find(argument(request, 0), OBJECT_LINK);

    if (!link)
        return INVALID_HANDLE;
    if (!link->image.bytes)
        return STATUS_CUDA_ERROR_NO_BINARY_FOR_GPU;
    reply_if_asked(request, 2, link->image.size);
    return reply(request, 1, (uintptr_t)link->image.bytes);
}

int model_link_destroy(struct request *request)
{
    return object_destroy_handle(argument(request, 0), OBJECT_LINK) ? 0 : INVALID_HANDLE;
}

/* Adds one of NVRTC's outputs for `program` to `image`. */
static bool join_output(struct ptx_bytes *image, void *program, const char *sizer,
                        const char *getter)
{
    int (*get_size)(void *, size_t *) = companion_vendor_function("libnvrtc.so", sizer);
    int (*get)(void *, void *) = companion_vendor_function("libnvrtc.so", getter);
    struct ptx_error err;
    size_t size = 0;

    if (!get_size || !get || get_size(program, &size) != 0)
        return false;

    void *bytes = heap_resize(nullptr, size);
    bool is_joined = size > 0 && get(program, bytes) == 0 &&
                     executor->join(image, bytes, size, CARD_ARCHITECTURE, &err);

    free(bytes);
    return is_joined;
}

/* Most programs ask NVRTC for a cubin, and many cache it. So the cubin is given its PTX to carry.
 */
int model_compiled_cubin(struct request *request)
{
    void *program = argument_pointer(request, 0);
    struct ptx_bytes image = {};
    int status = DECLINED;

    if (request->is_nested || adoption_has_begun() || !argument(request, 1))
        return DECLINED;
    if (join_output(&image, program, "nvrtcGetCUBINSize", "nvrtcGetCUBIN") &&
        join_output(&image, program, "nvrtcGetPTXSize", "nvrtcGetPTX"))
        status = request_function(request) == FN_nvrtcGetCUBINSize
                     ? reply(request, 1, image.size)
                     : reply_bytes(request, 1, image.bytes, image.size);
    free(image.bytes);
    return status;
}
