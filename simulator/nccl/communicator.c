#include "nccl/communicator.h"

struct communicator_list communicators;

int communicator_state(const struct communicator *self)
{
    if (self->error)
        return self->error;
    return self->size && !self->missing ? 0 : STATUS_ncclInProgress;
}

struct communicator *communicator_of(const struct request *request)
{
    int index = request_find(request, RESOURCE_COMMUNICATOR);

    return object_find(argument(request, index), RESOURCE_COMMUNICATOR);
}

int communicator_admit(const struct communicator *self)
{
    int state = self ? communicator_state(self) : NCCL_BAD_ARGUMENT;

    return state == STATUS_ncclInProgress ? NCCL_BAD_ARGUMENT : state;
}

void communicator_keep_failure(struct communicator *self, int status)
{
    if (self && !self->is_blocking && !self->is_revoked && communicator_state(self) == 0)
        self->error = status;
}
