#include "nccl/sockets.h"

#include "nccl/communicator.h"
#include "nccl/rendezvous.h"
#include "state/monitor.h"
#include "state/storage.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

/* A rank that is not listening yet is tried again, ever less often. */
constexpr int FIRST_RETRY_MS = 1;
constexpr int LAST_RETRY_MS = 64;

static int alarm_clock = -1; /* an eventfd, for as long as the thread runs */
static int retry_ms;

struct watch_list {
    struct pollfd *items;
    size_t count;
    bool must_retry;
};

static void hang_up(struct peer *peer)
{
    close(peer->socket);
    peer->state = PEER_GONE;
}

/* The part of `message` that follows its first `done` bytes: of its envelope, then its payload. */
static struct iovec next_part(struct message *message, size_t done)
{
    size_t header = sizeof message->envelope;

    if (done < header)
        return (struct iovec){(char *)&message->envelope + done, header - done};
    if (!message->payload)
        return (struct iovec){};
    return (struct iovec){message->payload->bytes + (done - header),
                          message->envelope.size - (done - header)};
}

static void write_outbox(struct peer *peer)
{
    while (peer->outbox.first) {
        struct iovec part = next_part(peer->outbox.first, peer->sent_bytes);
        ssize_t size =
            part.iov_len ? send(peer->socket, part.iov_base, part.iov_len, MSG_NOSIGNAL) : 0;

        /* A peer that has gone is noticed by reading, once all that it sent has been read. */
        if (size < 0)
            return;
        peer->sent_bytes += size;
        if (!part.iov_len) {
            mailbox_pop(&peer->outbox);
            peer->sent_bytes = 0;
        }
    }
}

/* False if the envelope is not one that a rank would send. */
static bool open_envelope(struct message *message)
{
    const struct envelope *envelope = &message->envelope;

    if (envelope->channel >= CHANNEL_COUNT || envelope->size > STORAGE_DEVICE_BYTES)
        return false;
    if (envelope->has_payload)
        message->payload = payload_create(envelope->size);
    return true;
}

static void read_inbox(struct peer *peer)
{
    struct message *message = &peer->incoming;

    while (peer->state == PEER_REMOTE) {
        struct iovec part = next_part(message, peer->received_bytes);
        ssize_t size;

        if (!part.iov_len) {
            mailbox_append(&peer->inbox[message->envelope.channel], message);
            payload_release(message->payload);
            message->payload = nullptr;
            peer->received_bytes = 0;
            continue;
        }
        size = recv(peer->socket, part.iov_base, part.iov_len, 0);
        if (size < 0 && errno == EAGAIN)
            return;
        peer->received_bytes += size;
        if (size <= 0 ||
            (peer->received_bytes == sizeof message->envelope && !open_envelope(message)))
            hang_up(peer);
    }
}

static void watch(struct watch_list *list, int descriptor, bool also_writing)
{
    list->items = heap_resize(list->items, (list->count + 1) * sizeof *list->items);
    list->items[list->count++] =
        (struct pollfd){.fd = descriptor, .events = also_writing ? POLLIN | POLLOUT : POLLIN};
}

/* Does what can be done without waiting. */
static void serve(struct communicator *self)
{
    if (self->listener >= 0)
        rendezvous_advance(self);
    for (struct peer *peer = self->peers; peer < self->peers + self->size; peer++) {
        if (peer->state == PEER_REMOTE) {
            write_outbox(peer);
            read_inbox(peer);
        }
    }
}

static void watch_communicator(struct watch_list *list, const struct communicator *self)
{
    if (self->listener >= 0)
        watch(list, self->listener, false);
    for (size_t index = 0; index < self->strangers.count; index++)
        watch(list, (int)self->strangers.items[index], false);
    for (int rank = 0; rank < self->size; rank++) {
        const struct peer *peer = &self->peers[rank];

        if (peer->state == PEER_REMOTE)
            watch(list, peer->socket, peer->outbox.first);
        list->must_retry |= self->listener >= 0 && rank < self->rank && peer->state == PEER_ABSENT;
    }
}

/* False when there is nothing left to serve. */
static bool serve_once(void)
{
    struct watch_list list = {};
    struct communicator *each;
    eventfd_t rings;
    int timeout_ms;

    eventfd_read(alarm_clock, &rings);
    LIST_FOREACH (each, &communicators, link)
        serve(each);
    queue_advance();
    monitor_wake();
    LIST_FOREACH (each, &communicators, link)
        watch_communicator(&list, each);
    if (!list.count)
        return false;
    watch(&list, alarm_clock, false);
    timeout_ms = list.must_retry ? retry_ms : -1;
    if (list.must_retry && retry_ms < LAST_RETRY_MS)
        retry_ms += (retry_ms + 3) / 4;
    monitor_leave();
    poll(list.items, list.count, timeout_ms);
    monitor_enter();
    free(list.items);
    return true;
}

static void stop(void)
{
    if (alarm_clock >= 0)
        close(alarm_clock);
    alarm_clock = -1;
}

static void *run_thread(void *unused)
{
    monitor_enter();
    while (serve_once())
        continue;
    stop();
    monitor_leave();
    return unused;
}

/* A child that kept the sockets would keep its parent's rank alive in the eyes of the others. */
static void leave_in_child(void)
{
    struct communicator *each;

    stop();
    LIST_FOREACH (each, &communicators, link) {
        if (each->listener >= 0 && each->missing)
            each->error = STATUS_ncclSystemError;
        sockets_close(each);
    }
}

void sockets_gather(struct communicator *self)
{
    static bool is_ready_for_fork;

    if (communicator_state(self) != STATUS_ncclInProgress || !self->size || self->listener >= 0)
        return;
    if (!is_ready_for_fork)
        is_ready_for_fork = pthread_atfork(nullptr, nullptr, leave_in_child) == 0;
    rendezvous_open(self);
    retry_ms = FIRST_RETRY_MS;
    if (alarm_clock >= 0) {
        sockets_wake();
        return;
    }
    alarm_clock = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (alarm_clock < 0)
        monitor_give_up("a file descriptor");
    monitor_spawn(run_thread, nullptr);
}

void sockets_flush(struct peer *peer)
{
    write_outbox(peer);
    if (peer->outbox.first)
        sockets_wake();
}

void sockets_wake(void)
{
    if (alarm_clock >= 0)
        eventfd_write(alarm_clock, 1);
}

void sockets_close(struct communicator *self)
{
    rendezvous_close(self);
    for (int rank = 0; rank < self->size; rank++)
        if (self->peers[rank].state == PEER_REMOTE)
            hang_up(&self->peers[rank]);
    sockets_wake();
}
