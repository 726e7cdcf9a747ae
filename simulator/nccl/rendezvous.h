/* How ranks in different processes find each other: each listens under a name made from the unique
 * id and its rank, and connects to the ranks below it. Nothing here waits. */
#pragma once

struct communicator;

/* Sets the communicator's asynchronous error if it cannot listen. */
void rendezvous_open(struct communicator *self);

/* Meets the peers that are there by now, and stops listening when none is missing. */
void rendezvous_advance(struct communicator *self);

void rendezvous_close(struct communicator *self);
