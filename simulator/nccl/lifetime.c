/* The calls that start, describe and end a communicator. */
#include "nccl/group.h"
#include "nccl/membership.h"
#include "state/blocks.h"
#include "state/monitor.h"

#include <sys/random.h>

constexpr int MAX_RANKS = 1 << 16;

/* The start of an ncclUniqueId. */
struct unique_id {
    char mark[8];
    struct gathering gathering;
};

static const char MARK[] = {'g', 'p', 'u', 'f', 'a', 'u', 'l', 't'};

static struct gathering fresh_gathering(void)
{
    struct gathering gathering;

    if (getrandom(&gathering, sizeof gathering, 0) != sizeof gathering)
        monitor_give_up("random bytes");
    return gathering;
}

int model_unique_id(struct request *request)
{
    struct unique_id id = {.gathering = fresh_gathering()};

    if (!argument(request, 0))
        return NCCL_BAD_ARGUMENT;
    memcpy(id.mark, MARK, sizeof MARK);
    memset(argument_pointer(request, 0), 0, request_parameter(request, 0)->pointee_size);
    return reply_bytes(request, 0, &id, sizeof id);
}

/* Leaves the new handle in `output`, as hardware does even when the device is full. */
static int start(struct request *request, uint64_t *output, int device, const void *config,
                 struct gathering gathering, int rank, int size)
{
    struct communicator *self = communicator_create(device, config, true);

    *output = self->object.handle;
    context_activate(device);
    if (!storage_has_room(device)) {
        object_destroy(self);
        return NCCL_CUDA_ERROR;
    }
    communicator_join(self, gathering, rank, size);
    group_add_start(request->thread, output);
    return 0;
}

static int start_rank(struct request *request)
{
    bool is_scalable = request_function(request) == FN_ncclCommInitRankScalable;
    const struct unique_id *id =
        is_scalable ? argument_pointer(request, 4) : call_bytes(request->call, 2);
    uint64_t *output = argument_pointer(request, 0);
    int size = argument_int(request, 1);
    int rank = argument_int(request, is_scalable ? 2 : 3);

    call_store(request->call, 0, 0);
    if (!output || !id || size < 1 || size > MAX_RANKS || rank < 0 || rank >= size)
        return NCCL_BAD_ARGUMENT;
    if (memcmp(id->mark, MARK, sizeof MARK) != 0)
        return STATUS_ncclInternalError;
    return start(request, output, request->context->device,
                 argument_pointer(request, is_scalable ? 5 : 4), id->gathering, rank, size);
}

int model_communicator_start(struct request *request)
{
    group_open(request->thread);
    return group_close(request->thread, start_rank(request));
}

static int start_all(struct request *request)
{
    uint64_t *outputs = argument_pointer(request, 0);
    int size = argument_int(request, 1);
    const int *devices = argument_pointer(request, 2);
    struct gathering gathering = fresh_gathering();
    int status = 0;

    if (!outputs || size < 0)
        return NCCL_BAD_ARGUMENT;
    for (int rank = 0; rank < size; rank++)
        if (!device_exists(devices ? devices[rank] : rank))
            return devices ? NCCL_BAD_ARGUMENT : NCCL_CUDA_ERROR;
    for (int rank = 0; !status && rank < size; rank++)
        status = start(request, &outputs[rank], devices ? devices[rank] : rank, nullptr, gathering,
                       rank, size);
    return status;
}

int model_communicator_start_all(struct request *request)
{
    group_open(request->thread);
    return group_close(request->thread, start_all(request));
}

int model_communicator_identity(struct request *request)
{
    const struct communicator *self = communicator_of(request);

    if (!self)
        return NCCL_BAD_ARGUMENT;
    switch (request_function(request)) {
    case FN_ncclCommCount:
        return reply(request, 1, self->size);
    case FN_ncclCommCuDevice:
        return reply(request, 1, self->device);
    case FN_ncclCommUserRank:
        return reply(request, 1, self->rank);
    default:
        queue_advance();
        return reply(request, 1, communicator_state(self));
    }
}

int model_communicator_abort(struct request *request)
{
    if (!argument(request, 0))
        return 0;
    if (!object_destroy_handle(argument(request, 0), RESOURCE_COMMUNICATOR))
        return NCCL_BAD_ARGUMENT;
    /* Its own operations end, and those of its peers find it gone. */
    queue_advance();
    monitor_wake();
    return 0;
}

/* Waits for the communicator's operations, for ever if a rank is missing from one. */
static int settle(struct request *request)
{
    const struct communicator *self = communicator_of(request);
    int status = communicator_admit(self);

    if (status)
        return status;
    queue_await(self->last_work);
    return communicator_of(request) ? 0 : NCCL_BAD_ARGUMENT;
}

int model_communicator_destroy(struct request *request)
{
    int status = argument(request, 0) ? settle(request) : 0;

    return status ? status : model_communicator_abort(request);
}

int model_communicator_finalize(struct request *request)
{
    const struct communicator *self = communicator_of(request);
    int status;

    if (!argument(request, 0))
        return 0;
    if (self && self->is_finalized)
        return NCCL_BAD_ARGUMENT;
    status = settle(request);
    if (!status)
        communicator_of(request)->is_finalized = true;
    return status;
}
