#include "nccl/mailbox.h"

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

void mail_discard(struct peer *peer)
{
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        while (peer->inbox[channel].first)
            mailbox_pop(&peer->inbox[channel]);
    while (peer->outbox.first)
        mailbox_pop(&peer->outbox);
    payload_release(peer->incoming.payload);
}
