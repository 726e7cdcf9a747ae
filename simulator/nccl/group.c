#include "nccl/group.h"

#include "cuda/capture.h"
#include "nccl/communicator.h"
#include "nccl/sockets.h"
#include "state/monitor.h"

#include <stdlib.h>

struct nccl_group {
    unsigned depth;
    int error;
    struct handle_list operations; /* each a struct operation on the heap, or 0 once launched */
    struct handle_list starts;     /* communicators, */
    struct handle_list outputs;    /* and where the program keeps each */
};

void group_open(struct host_thread *thread)
{
    if (!thread->group)
        thread->group = heap_zeroed(sizeof *thread->group);
    thread->group->depth++;
}

void group_add_operation(struct host_thread *thread, const struct operation *operation)
{
    handle_list_append(&thread->group->operations,
                       (uintptr_t)heap_copy(operation, sizeof *operation));
}

void group_add_start(struct host_thread *thread, uint64_t *output)
{
    handle_list_append(&thread->group->starts, *output);
    handle_list_append(&thread->group->outputs, (uintptr_t)output);
}

static struct operation *operation_at(const struct nccl_group *group, size_t index)
{
    return (struct operation *)(uintptr_t)group->operations.items[index];
}

/* Moves the group's operations on one communicator, from `first` on, into one piece of work. */
static struct batch *take_batch(struct nccl_group *group, size_t first, struct handle_list *streams)
{
    uint64_t communicator = operation_at(group, first)->communicator;
    struct batch *batch = batch_create(group->operations.count - first);

    for (size_t index = first; index < group->operations.count; index++) {
        struct operation *operation = operation_at(group, index);

        if (!operation || operation->communicator != communicator)
            continue;
        batch_add(batch, operation);
        handle_list_merge(streams, &operation->stream, 1);
        free(operation);
        group->operations.items[index] = 0;
    }
    return batch;
}

static void follow(struct stream *stream, struct stream *other)
{
    if (stream->capture && stream->capture == other->capture)
        capture_join(stream, other->capture->id, &other->nodes);
    else if (!stream->capture && !other->capture)
        queue_follow(stream, queue_ticket(other));
}

/* As in NCCL, the batch runs after all its streams and the communicator's earlier operations. */
static int launch(struct batch *batch, const struct handle_list *streams)
{
    struct communicator *self =
        object_find(batch->operations[0].communicator, RESOURCE_COMMUNICATOR);
    struct stream *first = object_find(streams->items[0], RESOURCE_STREAM);

    if (!self)
        return NCCL_BAD_ARGUMENT;
    if (!batch_is_balanced(batch, self->rank))
        return NCCL_BAD_USAGE;
    for (size_t index = 0; index < streams->count; index++)
        if (!object_find(streams->items[index], RESOURCE_STREAM))
            return NCCL_CUDA_ERROR;
    for (size_t index = 1; index < streams->count; index++)
        follow(first, object_find(streams->items[index], RESOURCE_STREAM));
    if (!first->capture)
        queue_follow(first, self->last_work);
    if (stream_submit(first, &batch->work))
        return NCCL_CUDA_ERROR;
    if (!first->capture) {
        queue_note_launch(first);
        self->last_work = queue_ticket(first);
    }
    for (size_t index = 1; index < streams->count; index++)
        follow(object_find(streams->items[index], RESOURCE_STREAM), first);
    return 0;
}

static void launch_all(struct nccl_group *group)
{
    for (size_t index = 0; index < group->operations.count; index++) {
        struct handle_list streams = {};
        struct batch *batch;

        if (!operation_at(group, index))
            continue;
        batch = take_batch(group, index, &streams);
        if (!group->error)
            group->error = launch(batch, &streams);
        communicator_keep_failure(
            object_find(batch->operations[0].communicator, RESOURCE_COMMUNICATOR), group->error);
        handle_list_clear(&streams);
        free(batch);
    }
}

static struct communicator *start_at(const struct nccl_group *group, size_t index)
{
    return object_find(group->starts.items[index], RESOURCE_COMMUNICATOR);
}

static int await_start(const struct nccl_group *group, size_t index)
{
    const struct communicator *self;

    while ((self = start_at(group, index))) {
        if (!self->is_blocking)
            return STATUS_ncclInProgress;
        if (communicator_state(self) != STATUS_ncclInProgress)
            return communicator_state(self);
        monitor_wait();
    }
    /* Another thread has aborted it. */
    return STATUS_ncclInternalError;
}

static bool has_failed(const struct nccl_group *group)
{
    return group->error && group->error != STATUS_ncclInProgress;
}

static void finish_starts(struct nccl_group *group)
{
    size_t count = group->starts.count;

    for (size_t index = 0; !has_failed(group) && index < count; index++)
        if (start_at(group, index))
            sockets_gather(start_at(group, index));
    for (size_t index = 0; !has_failed(group) && index < count; index++) {
        int status = await_start(group, index);

        group->error = status ? status : group->error;
    }
    for (size_t index = 0; has_failed(group) && index < count; index++) {
        object_destroy_handle(group->starts.items[index], RESOURCE_COMMUNICATOR);
        *(uint64_t *)(uintptr_t)group->outputs.items[index] = 0;
    }
}

int group_close(struct host_thread *thread, int status)
{
    struct nccl_group *group = thread->group;

    if (status)
        group->error = status;
    if (--group->depth > 0)
        return status;
    thread->group = nullptr;
    launch_all(group);
    finish_starts(group);
    status = group->error;
    handle_list_clear(&group->operations);
    handle_list_clear(&group->starts);
    handle_list_clear(&group->outputs);
    free(group);
    return status;
}

int model_group_start(struct request *request)
{
    group_open(request->thread);
    return 0;
}

int model_group_end(struct request *request)
{
    return request->thread->group ? group_close(request->thread, 0) : NCCL_BAD_USAGE;
}
