#include "cuda/transfer.h"

#include "cuda/allocations.h"
#include "cuda/graph.h"
#include "state/bytes.h"
#include "state/monitor.h"
#include "state/stream.h"

#include <stdlib.h>

static uint64_t row_address(struct region region, uint64_t row, uint64_t slice)
{
    return region_from(region, (struct extent){0, row, slice}).address;
}

static enum memory_kind classify(struct region region, struct extent extent)
{
    uint64_t slices = allocation_bytes(region.pitch, region.rows, extent.depth - 1);
    uint64_t rows = allocation_bytes(region.pitch, extent.height - 1, 1);
    uint64_t span;

    if (__builtin_add_overflow(slices, rows, &span) ||
        __builtin_add_overflow(span, extent.width, &span))
        return MEMORY_INVALID;
    return block_classify(region.address, span);
}

static bool is_copy(const struct transfer *transfer)
{
    return transfer->work.node_type == VALUE_cudaGraphNodeTypeMemcpy;
}

static void perform(const struct transfer *transfer)
{
    struct extent extent = transfer->extent;

    if (extent.width == transfer->to.pitch &&
        (!is_copy(transfer) || extent.width == transfer->from.pitch))
        extent = (struct extent){extent.width * extent.height, 1, extent.depth};
    for (uint64_t slice = 0; slice < extent.depth; slice++)
        for (uint64_t row = 0; row < extent.height; row++) {
            uint64_t to = row_address(transfer->to, row, slice);

            if (is_copy(transfer))
                bytes_move(to, row_address(transfer->from, row, slice), extent.width);
            else
                bytes_fill(to, extent.width, transfer->pattern, transfer->element_size);
        }
}

static bool run(struct work *work)
{
    const struct transfer *transfer = (struct transfer *)work;
    struct extent extent = transfer->extent;

    /* Work that waited, or that a graph repeats, may find its memory freed. */
    if ((!transfer->to_is_known || classify(transfer->to, extent) > MEMORY_PAGEABLE) &&
        (!transfer->from_is_known || classify(transfer->from, extent) > MEMORY_PAGEABLE))
        perform(transfer);
    free(transfer->staged);
    return true;
}

struct transfer transfer_copy(struct region to, struct region from, struct extent extent,
                              int direction)
{
    const struct work work = {run, sizeof(struct transfer), VALUE_cudaGraphNodeTypeMemcpy};

    return (struct transfer){work, to, from, extent, .direction = direction};
}

struct transfer transfer_fill(struct region to, struct extent extent, uint64_t pattern,
                              unsigned element_size)
{
    const struct work work = {run, sizeof(struct transfer), VALUE_cudaGraphNodeTypeMemset};

    return (struct transfer){work, to, .extent = extent, .pattern = pattern,
                             .element_size = element_size};
}

/* Hardware takes a pageable source before the call returns, so the program may reuse it. */
static void stage(struct transfer *transfer)
{
    struct extent extent = transfer->extent;
    struct transfer gather = *transfer;

    transfer->staged = heap_resize(nullptr, extent.width * extent.height * extent.depth);
    gather.to = (struct region){(uintptr_t)transfer->staged, extent.width, extent.height};
    perform(&gather);
    transfer->from = gather.to;
}

static int check_copy(const struct transfer *copy, enum memory_kind to, enum memory_kind from)
{
    int direction = copy->direction;
    bool both = direction == VALUE_cudaMemcpyDeviceToDevice;
    bool has_rows = copy->extent.height > 1 || copy->extent.depth > 1;

    if (has_rows && (copy->extent.width > copy->to.pitch || copy->extent.width > copy->from.pitch))
        return STATUS_cudaErrorInvalidPitchValue;
    if (to == MEMORY_INVALID || from == MEMORY_INVALID)
        return INVALID_VALUE;
    if (to == MEMORY_PAGEABLE && (both || direction == VALUE_cudaMemcpyHostToDevice))
        return INVALID_VALUE;
    if (from == MEMORY_PAGEABLE && (both || direction == VALUE_cudaMemcpyDeviceToHost))
        return INVALID_VALUE;
    return 0;
}

static int check_fill(const struct transfer *fill, enum memory_kind to)
{
    bool overlaps = fill->extent.height > 1 && fill->extent.width > fill->to.pitch;

    return to <= MEMORY_PAGEABLE || overlaps || fill->to.address % fill->element_size
               ? INVALID_VALUE
               : 0;
}

static int enqueue(struct request *request, struct transfer *transfer, enum memory_kind to,
                   enum memory_kind from)
{
    struct stream *stream = request->stream;
    bool is_async = request_find(request, RESOURCE_STREAM) >= 0;
    bool stays_on_device = to == MEMORY_DEVICE && (!is_copy(transfer) || from == MEMORY_DEVICE);
    bool waits = !stream->capture && (is_async ? to == MEMORY_PAGEABLE : !stays_on_device);
    int status;

    if (from == MEMORY_PAGEABLE && !waits && !stream->capture &&
        !queue_has_passed(queue_ticket(stream)))
        stage(transfer);
    status = stream_submit(stream, &transfer->work);
    return status || !waits ? status : stream_await(stream);
}

int transfer_submit(struct request *request, struct transfer transfer)
{
    struct extent extent = transfer.extent;
    enum memory_kind to;
    enum memory_kind from;
    int status;

    if ((unsigned)transfer.direction > VALUE_cudaMemcpyDefault)
        return STATUS_cudaErrorInvalidMemcpyDirection;
    if (!extent.width || !extent.height || !extent.depth)
        return request->stream ? 0 : INVALID_VALUE;
    to = classify(transfer.to, extent);
    /* A captured fill's length is not checked, so one that overruns is skipped when it runs. */
    if (!is_copy(&transfer) && request->stream && request->stream->capture)
        to = block_classify(transfer.to.address, 1);
    from = is_copy(&transfer) ? classify(transfer.from, extent) : MEMORY_INVALID;
    status = is_copy(&transfer) ? check_copy(&transfer, to, from) : check_fill(&transfer, to);
    if (status)
        return request_is_driver(request) ? INVALID_VALUE : status;
    transfer.to_is_known = to > MEMORY_PAGEABLE;
    transfer.from_is_known = from > MEMORY_PAGEABLE;
    if (!request->stream)
        return node_place(request, &transfer.work);
    return enqueue(request, &transfer, to, from);
}
