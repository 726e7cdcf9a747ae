/* Peers in other processes of the same user on this machine.
 *
 * Each pair of ranks shares an abstract Unix socket, so nothing is left behind however a process
 * ends, and its end is seen at once. One thread serves them all, for as long as there are any. */
#pragma once

struct communicator;
struct peer;

/* Starts looking for the peers that the communicator has not met in this process. */
void sockets_gather(struct communicator *self);

/* Writes as much of the peer's outbox as its socket takes. The thread writes the rest. */
void sockets_flush(struct peer *peer);

/* Makes the thread, if there is one, look at the communicators again. */
void sockets_wake(void);

void sockets_close(struct communicator *self);
