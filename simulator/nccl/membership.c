#include "nccl/membership.h"

#include "nccl/sockets.h"
#include "state/monitor.h"

#include <limits.h>
#include <stdlib.h>

static void dispose(void *object)
{
    struct communicator *self = object;

    sockets_close(self);
    for (int rank = 0; rank < self->size; rank++) {
        struct peer *peer = &self->peers[rank];

        if (peer->state == PEER_LOCAL)
            peer->local->peers[self->rank].state = PEER_GONE;
        mail_discard(peer);
    }
    free(self->peers);
    LIST_REMOVE(self, link);
}

struct communicator *communicator_create(int device, const void *config, bool is_blocking)
{
    struct communicator *self = object_create(RESOURCE_COMMUNICATOR, sizeof *self, nullptr);
    const char *forced = getenv("NCCL_COMM_BLOCKING");
    int setting = INT_MIN;

    if (config)
        memcpy(&setting, (const char *)config + OFFSET_ncclConfig_t_blocking(CUDA_13),
               sizeof setting);
    if (forced && (*forced == '0' || *forced == '1'))
        setting = *forced - '0';
    self->object.dispose = dispose;
    self->device = device;
    self->is_blocking = setting == INT_MIN ? is_blocking : setting != 0;
    self->listener = -1;
    LIST_INSERT_HEAD(&communicators, self, link);
    return self;
}

static void meet(struct communicator *self, struct communicator *other)
{
    self->peers[other->rank].state = PEER_LOCAL;
    self->peers[other->rank].local = other;
    self->missing--;
}

void communicator_join(struct communicator *self, struct gathering gathering, int rank, int size)
{
    struct communicator *other;

    self->gathering = gathering;
    self->rank = rank;
    self->size = self->missing = size;
    self->peers = heap_zeroed(size * sizeof *self->peers);
    meet(self, self);
    LIST_FOREACH (other, &communicators, link) {
        if (other == self || memcmp(&other->gathering, &gathering, sizeof gathering) != 0)
            continue;
        /* Two ranks of one process cannot share a device: each would wait for the other's work. */
        if (other->device == self->device) {
            self->error = other->error = NCCL_BAD_USAGE;
        } else if (other->size != size || other->peers[rank].state != PEER_ABSENT) {
            self->error = NCCL_BAD_USAGE;
        } else if (self->peers[other->rank].state == PEER_ABSENT) {
            meet(self, other);
            meet(other, self);
        }
    }
    sockets_wake();
    monitor_wake();
}
