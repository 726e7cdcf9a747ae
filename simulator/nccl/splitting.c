/* Communicators made from some of the ranks of another. */
#include "libraries/distributions.h"
#include "nccl/communicator.h"
#include "nccl/group.h"
#include "nccl/mail.h"
#include "nccl/membership.h"
#include "nccl/sockets.h"
#include "state/monitor.h"

constexpr int NO_COLOR = -1;

struct choice {
    int32_t color, key;
};

struct split {
    struct work work;
    uint64_t parent, child;
    uint64_t number; /* among the parent's splits */
    struct choice choice;
    bool is_posted;
};

/* Every rank of the child works out the same one. */
static struct gathering derive(struct gathering parent, uint64_t number, uint64_t variant)
{
    return (struct gathering){
        {random_bits(parent.words[0], number), random_bits(parent.words[1], variant)}};
}

static struct choice choice_of(const struct communicator *parent, int rank)
{
    struct choice choice;

    memcpy(&choice, &parent->peers[rank].inbox[CHANNEL_SPLIT].first->envelope.signature,
           sizeof choice);
    return choice;
}

static void place_child(const struct split *split, const struct communicator *parent,
                        struct communicator *child)
{
    struct choice own = split->choice;
    int place = 0;
    int size = 0;

    for (int rank = 0; rank < parent->size; rank++) {
        struct choice other = choice_of(parent, rank);

        if (other.color != own.color)
            continue;
        size++;
        place += other.key < own.key || (other.key == own.key && rank < parent->rank);
    }
    communicator_join(child, derive(parent->gathering, split->number, own.color), place, size);
    sockets_gather(child);
}

static bool run_split(struct work *work)
{
    struct split *split = (struct split *)work;
    struct communicator *parent = object_find(split->parent, RESOURCE_COMMUNICATOR);
    struct communicator *child = object_find(split->child, RESOURCE_COMMUNICATOR);
    struct envelope envelope = {.channel = CHANNEL_SPLIT};
    bool are_all_here = true;

    memcpy(&envelope.signature, &split->choice, sizeof split->choice);
    for (int rank = 0; parent && rank < parent->size; rank++) {
        if (!split->is_posted)
            mail_send(parent, rank, envelope, nullptr);
        are_all_here &= mail_peek(parent, rank, CHANNEL_SPLIT) != nullptr;
    }
    split->is_posted = true;
    if (!parent || (!are_all_here && parent->error)) {
        if (child)
            child->error = parent ? parent->error : STATUS_ncclInternalError;
        monitor_wake();
        return true;
    }
    if (!are_all_here)
        return false;
    if (child)
        place_child(split, parent, child);
    for (int rank = 0; rank < parent->size; rank++)
        mailbox_pop(&parent->peers[rank].inbox[CHANNEL_SPLIT]);
    return true;
}

/* Both calls have the output in argument 3 and the configuration in argument 4. */
static struct communicator *start_child(struct request *request, const struct communicator *parent)
{
    struct communicator *child =
        communicator_create(parent->device, argument_pointer(request, 4), parent->is_blocking);

    call_store(request->call, 3, child->object.handle);
    group_add_start(request->thread, argument_pointer(request, 3));
    return child;
}

static int split_off(struct request *request)
{
    struct communicator *parent = communicator_of(request);
    struct split split = {.work = {.run = run_split, .size = sizeof split},
                          .choice = {argument_int(request, 1), argument_int(request, 2)}};
    int status = argument(request, 3) ? communicator_admit(parent) : NCCL_BAD_ARGUMENT;
    struct stream *stream;

    call_store(request->call, 3, 0);
    if (status)
        return status;
    split.parent = parent->object.handle;
    split.number = ++parent->splits;
    if (split.choice.color != NO_COLOR)
        split.child = start_child(request, parent)->object.handle;
    stream = stream_create(0, context_activate(parent->device), STREAM_NON_BLOCKING);
    queue_follow(stream, parent->last_split);
    queue_submit(stream, &split.work);
    parent->last_split = queue_ticket(stream);
    object_destroy(stream);
    return 0;
}

int model_communicator_split(struct request *request)
{
    group_open(request->thread);
    return group_close(request->thread, split_off(request));
}

/* Ends its operations, and leaves it fit only to be split, shrunk or destroyed. */
static void revoke_operations(struct communicator *self)
{
    self->is_revoked = true;
    self->error = 0;
    queue_advance();
}

static int shrink(struct request *request)
{
    constexpr int ABORT_FIRST = 1;
    struct communicator *parent = communicator_of(request);
    const int *excluded = argument_pointer(request, 1);
    int count = argument_int(request, 2);
    int place;

    call_store(request->call, 3, 0);
    if (!parent || !excluded || !argument(request, 3) || count <= 0 || count >= parent->size)
        return NCCL_BAD_ARGUMENT;
    place = parent->rank;
    for (int index = 0; index < count; index++) {
        if (excluded[index] == parent->rank || (unsigned)excluded[index] >= (unsigned)parent->size)
            return NCCL_BAD_ARGUMENT;
        place -= excluded[index] < parent->rank;
    }
    if (place < 0 || place >= parent->size - count)
        return NCCL_BAD_ARGUMENT;
    if (argument(request, 5) & ABORT_FIRST)
        revoke_operations(parent);
    else if (communicator_admit(parent))
        return communicator_admit(parent);
    communicator_join(start_child(request, parent),
                      derive(parent->gathering, ++parent->shrinks, UINT32_MAX + 1ULL), place,
                      parent->size - count);
    return 0;
}

int model_communicator_shrink(struct request *request)
{
    group_open(request->thread);
    return group_close(request->thread, shrink(request));
}

int model_communicator_revoke(struct request *request)
{
    struct communicator *self = communicator_of(request);

    if (!self)
        return argument(request, 0) ? NCCL_BAD_ARGUMENT : 0;
    if (argument(request, 1) || self->is_finalized)
        return NCCL_BAD_ARGUMENT;
    self->is_finalized = true;
    revoke_operations(self);
    return 0;
}
