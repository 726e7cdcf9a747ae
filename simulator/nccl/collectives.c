/* Reads and checks the calls that exchange data. */
#include "nccl/communicator.h"
#include "nccl/group.h"

#include <stdio.h>

/* A configuration only tunes how NCCL does it. */
static enum function_id plain_form(enum function_id function)
{
    char name[64];

    snprintf(name, sizeof name, "%s", function_name(&catalog_functions[function]));

    char *suffix = strstr(name, "Config");

    if (!suffix)
        return function;
    *suffix = 0;
    return catalog_find_symbol(name, CUDA_13)->function;
}

static struct operation read_operation(const struct request *request)
{
    bool has_two_buffers = request_parameter(request, 1)->kind == PARAMETER_OUTPUT;

    return (struct operation){
        .function = plain_form(request_function(request)),
        .source = argument(request, 0),
        .target = argument(request, has_two_buffers),
        .count = call_role(request->call, ROLE_SIZE, 0),
        .datatype = (int)call_role(request->call, ROLE_DATATYPE, 0),
        .peer = (int)call_role(request->call, ROLE_PEER, 0),
    };
}

/* The collective of an only rank is a copy, which NCCL queues without waiting for the group. */
static int launch_alone(const struct operation *operation)
{
    struct host_thread outside_the_group = {};

    group_open(&outside_the_group);
    group_add_operation(&outside_the_group, operation);
    return group_close(&outside_the_group, 0);
}

static int add_operation(struct request *request)
{
    const struct communicator *self = communicator_of(request);
    struct operation operation = read_operation(request);
    uint64_t reduction = call_role(request->call, ROLE_REDUCTION, VALUE_ncclSum);
    int status = communicator_admit(self);
    const struct stream *stream;

    if (status)
        return status;
    if (self->is_revoked)
        return NCCL_BAD_USAGE;
    if (operation.peer < 0 || operation.peer >= self->size ||
        (unsigned)operation.datatype >= VALUE_ncclNumTypes ||
        !reduction_find(reduction, operation.datatype, &operation.reduction))
        return NCCL_BAD_ARGUMENT;
    if (!request->thread->context || request->thread->context->device != self->device)
        request->context = context_activate(self->device);
    else if (context_require(request))
        return NCCL_CUDA_ERROR;
    stream = stream_find(request, argument(request, request_find(request, RESOURCE_STREAM)));
    /* Hardware would take a bad buffer, and lose the context when the kernel reached it. */
    if (!stream || stream->object.context->device != self->device ||
        !operation_has_buffers(&operation, self->rank, self->size))
        return NCCL_CUDA_ERROR;
    operation.communicator = self->object.handle;
    operation.stream = stream->object.handle;
    if (operation.function != FN_ncclSend && operation.function != FN_ncclRecv) {
        if (!operation.count)
            return 0;
        if (self->size == 1)
            return launch_alone(&operation);
    }
    group_add_operation(request->thread, &operation);
    return 0;
}

int model_collective(struct request *request)
{
    group_open(request->thread);

    int status = add_operation(request);

    communicator_keep_failure(communicator_of(request), status);
    return group_close(request->thread, status);
}
