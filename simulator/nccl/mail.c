#include "nccl/mail.h"

#include "nccl/communicator.h"
#include "nccl/sockets.h"
#include "state/monitor.h"

#include <stdlib.h>

struct payload *payload_create(size_t size)
{
    struct payload *payload = heap_resize(nullptr, sizeof *payload + size);

    payload->holders = 1;
    return payload;
}

void payload_release(struct payload *payload)
{
    if (payload && --payload->holders == 0)
        free(payload);
}

void mailbox_append(struct mailbox *mailbox, const struct message *message)
{
    struct message *copy = heap_copy(message, sizeof *message);

    copy->next = nullptr;
    if (copy->payload)
        copy->payload->holders++;
    *(mailbox->first ? &mailbox->last->next : &mailbox->first) = copy;
    mailbox->last = copy;
}

void mailbox_pop(struct mailbox *mailbox)
{
    struct message *message = mailbox->first;

    mailbox->first = message->next;
    payload_release(message->payload);
    free(message);
}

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

void mail_discard(struct peer *peer)
{
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        while (peer->inbox[channel].first)
            mailbox_pop(&peer->inbox[channel]);
    while (peer->outbox.first)
        mailbox_pop(&peer->outbox);
    payload_release(peer->incoming.payload);
}
