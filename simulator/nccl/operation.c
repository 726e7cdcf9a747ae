#include "nccl/operation.h"

#include "cuda/allocations.h"
#include "libraries/distributions.h"
#include "nccl/communicator.h"
#include "nccl/mail.h"
#include "state/bytes.h"
#include "state/monitor.h"
#include "state/storage.h"

/* Who sends what to whom. */
enum pattern {
    FROM_ROOT = 1 << 0, /* only the root sends */
    TO_ROOT = 1 << 1,   /* only the root receives */
    SCATTERS = 1 << 2,  /* the source has a part for each rank */
    GATHERS = 1 << 3,   /* the target has a part for each rank */
    REDUCES = 1 << 4,
    SENDS = 1 << 5, /* between two ranks */
    RECEIVES = 1 << 6,
};

static unsigned pattern_of(const struct operation *operation)
{
    switch (operation->function) {
    case FN_ncclAllReduce:
        return REDUCES;
    case FN_ncclReduce:
        return REDUCES | TO_ROOT;
    case FN_ncclReduceScatter:
        return REDUCES | SCATTERS;
    case FN_ncclAllGather:
        return GATHERS;
    case FN_ncclGather:
        return GATHERS | TO_ROOT;
    case FN_ncclAlltoAll:
        return SCATTERS | GATHERS;
    case FN_ncclScatter:
        return SCATTERS | FROM_ROOT;
    case FN_ncclSend:
        return SENDS;
    case FN_ncclRecv:
        return RECEIVES;
    default:
        return FROM_ROOT;
    }
}

static uint64_t part_bytes(const struct operation *operation)
{
    return allocation_bytes(operation->count, nccl_datatype_bytes(operation->datatype), 1);
}

static bool has_source(const struct operation *operation, int rank)
{
    unsigned pattern = pattern_of(operation);

    return !(pattern & RECEIVES) && (!(pattern & FROM_ROOT) || rank == operation->peer);
}

static bool has_target(const struct operation *operation, int rank)
{
    unsigned pattern = pattern_of(operation);

    return !(pattern & SENDS) && (!(pattern & TO_ROOT) || rank == operation->peer);
}

bool operation_has_buffers(const struct operation *operation, int rank, int size)
{
    unsigned pattern = pattern_of(operation);
    uint64_t bytes = part_bytes(operation);
    uint64_t source_bytes = allocation_bytes(bytes, pattern & SCATTERS ? size : 1, 1);
    uint64_t target_bytes = allocation_bytes(bytes, pattern & GATHERS ? size : 1, 1);

    if (!bytes)
        return true;
    if (has_source(operation, rank) &&
        block_classify(operation->source, source_bytes) <= MEMORY_PAGEABLE)
        return false;
    return !has_target(operation, rank) ||
           block_classify(operation->target, target_bytes) > MEMORY_PAGEABLE;
}

static uint64_t signature_of(const struct operation *operation)
{
    return random_bits(random_bits(pattern_of(operation), operation->peer), part_bytes(operation));
}

/* NULL stands for zeros. */
static struct payload *read_part(const struct operation *operation, int part)
{
    uint64_t bytes = part_bytes(operation);
    uint64_t address = operation->source + part * bytes;
    struct payload *payload;

    if (!bytes || bytes_are_blank(address, bytes))
        return nullptr;
    payload = payload_create(bytes);
    bytes_read(payload->bytes, address, bytes);
    reduction_prepare(&operation->reduction, operation->datatype, payload->bytes, operation->count);
    return payload;
}

static void post(struct communicator *self, const struct operation *operation)
{
    unsigned pattern = pattern_of(operation);
    bool can_read = has_source(operation, self->rank) &&
                    operation_has_buffers(operation, self->rank, self->size);
    struct envelope envelope = {CHANNEL_COLLECTIVE, .size = part_bytes(operation),
                                .signature = signature_of(operation)};

    envelope.is_uncomputed =
        can_read &&
        bytes_cause(operation->source, envelope.size * (pattern & SCATTERS ? self->size : 1));
    can_read &= !envelope.is_uncomputed;
    struct payload *whole = can_read && !(pattern & SCATTERS) ? read_part(operation, 0) : nullptr;

    if (pattern & (SENDS | RECEIVES)) {
        envelope.channel = pattern & SENDS ? CHANNEL_SENT : CHANNEL_READY;
        mail_send(self, operation->peer, envelope, whole);
    }
    for (int rank = 0; envelope.channel == CHANNEL_COLLECTIVE && rank < self->size; rank++) {
        struct payload *part =
            can_read && pattern & SCATTERS ? read_part(operation, rank) : nullptr;

        mail_send(self, rank, envelope,
                  has_target(operation, rank) ? (part ? part : whole) : nullptr);
        payload_release(part);
    }
    payload_release(whole);
}

static void write_part(uint64_t address, const struct payload *payload, uint64_t bytes)
{
    if (payload)
        bytes_write(address, payload->bytes, bytes);
    else
        bytes_fill(address, bytes, 0, 1);
}

static void mark_part(uint64_t address, uint64_t bytes)
{
    bytes_mark(
        address, bytes,
        cause_of(
            REASON_LIBRARY,
            "NCCL was given such values, from a kernel or a library function that was not run"));
}

static void deliver(uint64_t address, const struct message *message, uint64_t bytes)
{
    if (message->envelope.is_uncomputed)
        mark_part(address, bytes);
    else
        write_part(address, message->payload, bytes);
}

static const struct message *message_from(const struct communicator *self, int rank)
{
    return self->peers[rank].inbox[CHANNEL_COLLECTIVE].first;
}

static const struct payload *part_from(const struct communicator *self, int rank)
{
    return message_from(self, rank)->payload;
}

/* In the order of the ranks, so that each of them gets the very same result. */
static void write_reduced(const struct communicator *self, const struct operation *operation)
{
    uint64_t bytes = part_bytes(operation);
    struct payload *total = nullptr;

    for (int rank = 0; rank < self->size; rank++)
        if (message_from(self, rank)->envelope.is_uncomputed)
            return mark_part(operation->target, bytes);
    for (int rank = 0; !total && rank < self->size; rank++)
        if (part_from(self, rank))
            total = payload_create(bytes);
    if (total) {
        write_part((uintptr_t)total->bytes, part_from(self, 0), bytes);
        for (int rank = 1; rank < self->size; rank++) {
            const struct payload *part = part_from(self, rank);

            reduction_combine(&operation->reduction, operation->datatype, total->bytes,
                              part ? part->bytes : nullptr, operation->count);
        }
        reduction_finish(&operation->reduction, operation->datatype, total->bytes, operation->count,
                         self->size);
    }
    write_part(operation->target, total, bytes);
    payload_release(total);
}

static void write_target(const struct communicator *self, const struct operation *operation)
{
    unsigned pattern = pattern_of(operation);
    uint64_t bytes = part_bytes(operation);

    if (pattern & REDUCES)
        write_reduced(self, operation);
    else if (pattern & FROM_ROOT)
        deliver(operation->target, message_from(self, operation->peer), bytes);
    else
        for (int rank = 0; rank < self->size; rank++)
            deliver(operation->target + rank * bytes, message_from(self, rank), bytes);
}

static bool can_write(const struct communicator *self, const struct operation *operation)
{
    return has_target(operation, self->rank) &&
           operation_has_buffers(operation, self->rank, self->size);
}

/* Ranks that are in different collectives never finish, as is usual on hardware. */
static bool finish_collective(struct communicator *self, const struct operation *operation)
{
    bool are_all_here = true;

    for (int rank = 0; rank < self->size; rank++) {
        const struct message *message = mail_peek(self, rank, CHANNEL_COLLECTIVE);

        if (message && message->envelope.signature == signature_of(operation) &&
            message->envelope.size == part_bytes(operation))
            continue;
        are_all_here = false;
        if (self->peers[rank].state == PEER_GONE)
            self->error = STATUS_ncclRemoteError;
    }
    if (!are_all_here)
        return false;
    if (can_write(self, operation))
        write_target(self, operation);
    for (int rank = 0; rank < self->size; rank++)
        mailbox_pop(&self->peers[rank].inbox[CHANNEL_COLLECTIVE]);
    return true;
}

static bool finish_exchange(struct communicator *self, const struct operation *operation)
{
    enum channel channel = pattern_of(operation) & SENDS ? CHANNEL_READY : CHANNEL_SENT;
    const struct message *message = mail_peek(self, operation->peer, channel);
    uint64_t bytes = part_bytes(operation);

    if (!message)
        return false;
    if (can_write(self, operation))
        deliver(operation->target, message, least(message->envelope.size, bytes));
    mailbox_pop(&self->peers[operation->peer].inbox[channel]);
    return true;
}

static bool run(struct work *work)
{
    struct batch *batch = (struct batch *)work;
    struct communicator *self =
        object_find(batch->operations[0].communicator, RESOURCE_COMMUNICATOR);

    /* An abort ends it. */
    if (!self || self->is_revoked)
        return true;
    for (size_t index = 0; !batch->is_posted && index < batch->count; index++)
        post(self, &batch->operations[index]);
    batch->is_posted = true;
    for (; batch->finished < batch->count; batch->finished++) {
        const struct operation *next = &batch->operations[batch->finished];
        bool is_exchange = pattern_of(next) & (SENDS | RECEIVES);

        if (!(is_exchange ? finish_exchange(self, next) : finish_collective(self, next)))
            return false;
    }
    return mail_is_flushed(self);
}

struct batch *batch_create(size_t capacity)
{
    struct batch *batch =
        heap_resize(nullptr, sizeof *batch + capacity * sizeof *batch->operations);

    *batch = (struct batch){.work = {run, sizeof *batch, VALUE_cudaGraphNodeTypeKernel}};
    return batch;
}

void batch_add(struct batch *batch, const struct operation *operation)
{
    batch->operations[batch->count++] = *operation;
    batch->work.size += sizeof *operation;
}

bool batch_is_balanced(const struct batch *batch, int rank)
{
    int balance = 0;

    for (const struct operation *each = batch->operations; each < batch->operations + batch->count;
         each++)
        if (each->peer == rank)
            balance += (each->function == FN_ncclSend) - (each->function == FN_ncclRecv);
    return balance == 0;
}
