/* NCCL's memory, registrations, and the handle that device code would use. */
#include "nccl/communicator.h"

int model_nccl_allocate(struct request *request)
{
    return model_allocate(request) ? NCCL_CUDA_ERROR : 0;
}

int model_nccl_free(struct request *request)
{
    return model_free(request) ? NCCL_CUDA_ERROR : 0;
}

int model_buffer_register(struct request *request)
{
    int status = communicator_admit(communicator_of(request));
    const struct object *registration;

    if (status || !argument(request, 3))
        return status ? status : NCCL_BAD_ARGUMENT;
    registration = object_create(OBJECT_REGISTRATION, sizeof *registration, nullptr);
    return reply(request, 3, registration->handle);
}

int model_buffer_deregister(struct request *request)
{
    uint64_t registration = argument(request, 1);

    if (!communicator_of(request))
        return NCCL_BAD_ARGUMENT;
    return !registration || object_destroy_handle(registration, OBJECT_REGISTRATION)
               ? 0
               : NCCL_BAD_USAGE;
}

int model_device_communicator(struct request *request)
{
    const struct communicator *self = communicator_of(request);
    int status = communicator_admit(self);

    if (status || request_function(request) == FN_ncclDevCommDestroy)
        return status;
    if (!argument(request, 1) || !argument(request, 2))
        return NCCL_BAD_ARGUMENT;

    /* Only kernels read what follows these. */
    const int start[] = {self->rank, self->size};

    memset(argument_pointer(request, 2), 0, request_parameter(request, 2)->pointee_size);
    return reply_bytes(request, 2, start, sizeof start);
}
