#include "nccl/rendezvous.h"

#include "nccl/communicator.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

constexpr int SOCKET_FLAGS = SOCK_CLOEXEC | SOCK_NONBLOCK;

struct address {
    struct sockaddr_un name;
    socklen_t size;
};

static struct address address_of(const struct communicator *self, int rank)
{
    struct address address = {.name.sun_family = AF_UNIX};
    const uint64_t *words = self->gathering.words;
    int length =
        snprintf(address.name.sun_path + 1, sizeof address.name.sun_path - 1,
                 "gpufault-nccl-%016" PRIx64 "%016" PRIx64 "-%d", words[0], words[1], rank);

    address.size = offsetof(struct sockaddr_un, sun_path) + 1 + length;
    return address;
}

static int open_socket(struct communicator *self)
{
    int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCKET_FLAGS, 0);

    if (descriptor < 0)
        self->error = STATUS_ncclSystemError;
    return descriptor;
}

/* An abstract socket has no permissions of its own. */
static bool is_same_user(int descriptor)
{
    struct ucred credentials;
    socklen_t size = sizeof credentials;

    return getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &credentials, &size) == 0 &&
           credentials.uid == geteuid();
}

void rendezvous_open(struct communicator *self)
{
    struct address address = address_of(self, self->rank);

    self->listener = open_socket(self);
    if (self->listener < 0)
        return;
    if (bind(self->listener, (struct sockaddr *)&address.name, address.size) != 0 ||
        listen(self->listener, SOMAXCONN) != 0) {
        self->error = errno == EADDRINUSE ? NCCL_BAD_USAGE : STATUS_ncclSystemError;
        rendezvous_close(self);
    }
}

static void meet(struct communicator *self, int rank, int descriptor)
{
    self->peers[rank].state = PEER_REMOTE;
    self->peers[rank].socket = descriptor;
    self->missing--;
}

static void call_on(struct communicator *self, int rank)
{
    struct address address = address_of(self, rank);
    int descriptor = open_socket(self);

    if (descriptor < 0)
        return;
    if (connect(descriptor, (struct sockaddr *)&address.name, address.size) == 0 &&
        is_same_user(descriptor) &&
        send(descriptor, &self->rank, sizeof self->rank, MSG_NOSIGNAL) == sizeof self->rank)
        meet(self, rank, descriptor);
    else
        close(descriptor);
}

static void admit_callers(struct communicator *self)
{
    int descriptor;

    while ((descriptor = accept4(self->listener, nullptr, nullptr, SOCKET_FLAGS)) >= 0) {
        if (is_same_user(descriptor))
            handle_list_append(&self->strangers, descriptor);
        else
            close(descriptor);
    }
    if (errno == EMFILE || errno == ENFILE)
        self->error = STATUS_ncclSystemError;
}

/* False if the caller has yet to say its rank. */
static bool identify(struct communicator *self, int descriptor)
{
    int rank = -1;
    ssize_t size = recv(descriptor, &rank, sizeof rank, 0);

    if (size < 0 && errno == EAGAIN)
        return false;
    if (size == sizeof rank && rank > self->rank && rank < self->size &&
        self->peers[rank].state == PEER_ABSENT)
        meet(self, rank, descriptor);
    else
        close(descriptor);
    return true;
}

void rendezvous_advance(struct communicator *self)
{
    struct handle_list *strangers = &self->strangers;

    for (int rank = 0; rank < self->rank; rank++)
        if (self->peers[rank].state == PEER_ABSENT)
            call_on(self, rank);
    admit_callers(self);
    for (size_t index = strangers->count; index-- > 0;)
        if (identify(self, (int)strangers->items[index]))
            handle_list_remove(strangers, strangers->items[index]);
    if (communicator_state(self) != STATUS_ncclInProgress)
        rendezvous_close(self);
}

void rendezvous_close(struct communicator *self)
{
    if (self->listener >= 0)
        close(self->listener);
    self->listener = -1;
    for (size_t index = 0; index < self->strangers.count; index++)
        close((int)self->strangers.items[index]);
    handle_list_clear(&self->strangers);
}
