/* Messages between ranks. Each channel from one rank to another keeps its order. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct communicator;

enum channel { CHANNEL_COLLECTIVE, CHANNEL_SENT, CHANNEL_READY, CHANNEL_SPLIT, CHANNEL_COUNT };

/* Shared by the messages that carry it. */
struct payload {
    size_t holders;
    unsigned char bytes[];
};

/* What goes before the payload on a socket. */
struct envelope {
    uint32_t channel;
    uint8_t has_payload;   /* without one, the message stands for `size` zeros, */
    uint8_t is_uncomputed; /* or for values that nothing computed */
    uint16_t unused;
    uint64_t size;
    uint64_t signature; /* ranks in the same collective agree on it */
};

struct message {
    struct message *next;
    struct envelope envelope;
    struct payload *payload;
};

/* All zeros is the empty queue. */
struct mailbox {
    struct message *first, *last;
};

struct peer {
    enum { PEER_ABSENT, PEER_LOCAL, PEER_REMOTE, PEER_GONE } state;
    struct mailbox inbox[CHANNEL_COUNT];
    struct communicator *local;
    int socket;
    struct mailbox outbox;
    size_t sent_bytes; /* of the first message in the outbox */
    struct message incoming;
    size_t received_bytes;
};

/* Has one holder. The bytes are not set. */
struct payload *payload_create(size_t size);

/* Takes NULL too. */
void payload_release(struct payload *payload);

/* Appends a copy of `message`, which holds the payload too. */
void mailbox_append(struct mailbox *mailbox, const struct message *message);
void mailbox_pop(struct mailbox *mailbox);

void mail_discard(struct peer *peer);
