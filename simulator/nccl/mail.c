#include "nccl/mail.h"

#include "nccl/sockets.h"

void mail_send(struct communicator *self, int rank, struct envelope envelope,
               struct payload *payload)
{
    struct peer *peer = &self->peers[rank];
    struct message message = {.envelope = envelope, .payload = payload};

    message.envelope.has_payload = payload != nullptr;
    if (peer->state == PEER_LOCAL) {
        mailbox_append(&peer->local->peers[self->rank].inbox[envelope.channel], &message);
        queue_nudge();
    } else if (peer->state == PEER_REMOTE) {
        mailbox_append(&peer->outbox, &message);
        sockets_flush(peer);
    }
}

const struct message *mail_peek(struct communicator *self, int rank, enum channel channel)
{
    const struct peer *peer = &self->peers[rank];

    if (!peer->inbox[channel].first && peer->state == PEER_GONE && !self->error)
        self->error = STATUS_ncclRemoteError;
    return peer->inbox[channel].first;
}

bool mail_is_flushed(const struct communicator *self)
{
    for (int rank = 0; rank < self->size; rank++)
        if (self->peers[rank].state == PEER_REMOTE && self->peers[rank].outbox.first)
            return false;
    return true;
}
