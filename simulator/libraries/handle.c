#include "libraries/handle.h"

#include "cuda/capture.h"
#include "cuda/card.h"
#include "state/adoption.h"
#include "state/storage.h"

struct library_handle *library_handle_of(const struct request *request)
{
    return object_find(argument(request, 0), request_parameter(request, 0)->resource);
}

int library_handle_refusal(const struct request *request)
{
    const struct library *library = request_library(request);
    enum library_id id = call_function(request->call)->library;

    return id == LIBRARY_CUSPARSE || id == LIBRARY_CUBLASLT ? library->bad_value
                                                            : library->bad_handle;
}

/* Recorded for cuBLAS only. */
int library_capture_refusal(const struct request *request, bool is_launching)
{
    bool is_vector_kernel =
        is_launching && symbol_find_role(request->call->symbol, ROLE_DIMENSION) < 0;

    return call_function(request->call)->library == LIBRARY_CUBLAS && !is_vector_kernel
               ? STATUS_CUBLAS_STATUS_INTERNAL_ERROR
               : request_library(request)->fatal;
}

bool library_handle_has_device_scalars(const struct library_handle *handle)
{
    for (const struct setting *each = handle->settings;
         each < handle->settings + HANDLE_SETTINGS && each->name; each++)
        if (strcmp(each->name, "etPointerMode") == 0)
            return each->value;
    return false;
}

struct library_handle *library_handle_create(const struct request *request)
{
    enum resource_kind kind = call_function(request->call)->acquires;
    struct library_handle *handle = object_create_as(
        kind == RESOURCE_PLAN ? object_small_handle() : 0, kind, sizeof *handle, nullptr);

    call_store(request->call, 0, handle->object.handle);
    return handle;
}

struct stream *library_handle_stream(const struct request *request,
                                     const struct library_handle *handle)
{
    int index = request_find(request, RESOURCE_STREAM);

    return stream_find(request, index < 0 ? handle->stream : argument(request, index));
}

int model_handle_create(struct request *request)
{
    if (!argument(request, 0))
        return request_library(request)->bad_value;
    library_handle_create(request);
    return 0;
}

int model_handle_with_workspace(struct request *request)
{
    if (call_function(request->call)->acquires == RESOURCE_PLAN && argument_int(request, 1) <= 0)
        return STATUS_CUFFT_INVALID_SIZE;
    if (capture_admit_unsafe_call(request->thread))
        return request_library(request)->bad_handle;
    if (!storage_has_room(request->context->device))
        return call_function(request->call)->full_device;
    return model_handle_create(request);
}

int model_handle_destroy(struct request *request)
{
    struct library_handle *handle = library_handle_of(request);

    if (!argument(request, 0) && request_function(request) == FN_cusparseDestroy)
        return 0;
    if (!handle)
        return library_handle_refusal(request);
    object_destroy(handle);
    return 0;
}

int model_handle_checked(struct request *request)
{
    return library_handle_of(request) ? 0 : library_handle_refusal(request);
}

static int exchange(struct request *request, const struct library_handle *handle, uint64_t *value)
{
    if (request_parameter(request, 1)->kind != PARAMETER_OUTPUT) {
        *value = argument(request, 1);
        return 0;
    }
    if (handle->object.adopted)
        adoption_miss();
    return reply(request, 1, *value);
}

int model_handle_stream(struct request *request)
{
    struct library_handle *handle = library_handle_of(request);

    return handle ? exchange(request, handle, &handle->stream) : library_handle_refusal(request);
}

/* Serves every pair such as cublasSetMathMode and cublasGetMathMode. Settings start as 0. */
int model_handle_setting(struct request *request)
{
    struct library_handle *handle = library_handle_of(request);
    const char *name = strstr(function_name(call_function(request->call)), "et");

    if (!handle)
        return library_handle_refusal(request);
    for (struct setting *each = handle->settings; each < handle->settings + HANDLE_SETTINGS;
         each++) {
        if (!each->name)
            each->name = name;
        if (strcmp(each->name, name) == 0)
            return exchange(request, handle, &each->value);
    }
    return UNMODELLED;
}

int model_handle_version(struct request *request)
{
    int status = model_handle_checked(request);

    if (argument_count(request) == 1)
        return DECLINED;
    /* cuBLAS writes 13.0.0 with one digit more, and takes a NULL handle. */
    if (call_function(request->call)->library == LIBRARY_CUBLAS)
        return reply(request, 1, CARD_DRIVER_VERSION * 10);
    return status ? status : reply(request, 1, CARD_DRIVER_VERSION);
}

static void dispose_descriptor(void *descriptor)
{
    handle_list_clear(&((struct library_descriptor *)descriptor)->tensors);
}

int model_descriptor_create(struct request *request)
{
    unsigned index = argument_count(request) - 1;
    struct object *descriptor;

    if (!argument(request, index))
        return request_library(request)->bad_value;
    descriptor = object_create(RESOURCE_DESCRIPTOR, sizeof(struct library_descriptor), nullptr);
    descriptor->dispose = dispose_descriptor;
    return reply(request, index, descriptor->handle);
}

int model_descriptor_destroy(struct request *request)
{
    return model_destroy_unless_null(request) ? library_handle_refusal(request) : 0;
}
