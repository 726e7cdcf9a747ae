/* One rank's end of a communicator. Its peers are in this process or in others on this machine. */
#pragma once

#include "nccl/mailbox.h"
#include "state/stream.h"

constexpr int NCCL_CUDA_ERROR = STATUS_ncclUnhandledCudaError;
constexpr int NCCL_BAD_ARGUMENT = STATUS_ncclInvalidArgument;
constexpr int NCCL_BAD_USAGE = STATUS_ncclInvalidUsage;

/* What the ranks of one communicator have in common. */
struct gathering {
    uint64_t words[2];
};

struct communicator {
    struct object object;
    LIST_ENTRY(communicator) link;
    struct gathering gathering;
    int device;
    int rank;
    int size;    /* 0 until a split has settled it */
    int missing; /* how many peers it has yet to meet */
    struct peer *peers;
    bool is_blocking;
    bool is_finalized;
    bool is_revoked;
    int error; /* the asynchronous one */
    uint64_t splits, shrinks;
    struct ticket last_work;
    struct ticket last_split;
    int listener;                 /* while it waits for other processes, or -1 */
    struct handle_list strangers; /* sockets that have not yet said which rank they are */
};

LIST_HEAD(communicator_list, communicator);
extern struct communicator_list communicators;

/* 0, ncclInProgress until it has met every peer, or its asynchronous error. */
int communicator_state(const struct communicator *self);

/* A non-blocking communicator keeps the status of a call that failed. Takes NULL and 0 too. */
void communicator_keep_failure(struct communicator *self, int status);

/* The communicator among the call's arguments, or NULL. */
struct communicator *communicator_of(const struct request *request);

/* 0 if it can take an operation now, or the status that refuses one. */
int communicator_admit(const struct communicator *self);
