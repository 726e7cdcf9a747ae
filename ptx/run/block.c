/* A block: its warps take turns, and meet at barriers. */
#include "run/handlers.h"
#include "run/machine.h"
#include "run/memory.h"

#include <stdlib.h>
#include <string.h>

/* Hardware gives shared memory in steps, and correct programs read a little beyond their own. */
constexpr int SHARED_STEP_BYTES = 1024;

void row_fill(void *row, unsigned bytes, uint64_t value)
{
    for (int lane = 0; lane < LANES; lane++)
        lane_set(row, bytes, lane, value);
}

static const struct function *entry_of(const struct ptx_launch *launch)
{
    return launch->kernel->program->by_number[launch->kernel->number];
}

static void create_warp(struct block *block, uint32_t index, struct frame *frame)
{
    const uint32_t *size = block->launch->facts.shape.block;
    struct warp *warp = &block->warps[index];
    uint32_t place[3] = {index * LANES % size[0], index * LANES / size[0] % size[1],
                         index * LANES / size[0] / size[1]};

    warp->block = block;
    warp->index = index;
    warp->first_frame = frame;
    warp->bases[BASE_LAUNCH] = block->launch->constants - BASE_LAUNCH;
    warp->bases[BASE_BLOCK] = (char *)block - BASE_BLOCK;
    warp->bases[BASE_WARP] = (char *)warp - BASE_WARP;
    frame->function = entry_of(block->launch);
    memory_reserve_local(warp, frame->function->local_bytes);
    row_fill(warp->number, sizeof(uint32_t), index);
    for (int lane = 0; lane < LANES && place[2] < size[2]; lane++) {
        warp->all |= 1U << lane;
        for (int axis = 0; axis < 3; axis++)
            warp->thread[axis][lane] = place[axis];
        for (int axis = 0; ++place[axis] == size[axis] && axis < 2; axis++)
            place[axis] = 0;
    }
}

struct block *block_create(struct ptx_launch *launch)
{
    size_t head_bytes = sizeof(struct block) + launch->warp_count * sizeof(struct warp);
    size_t frame_bytes = sizeof(struct frame) + entry_of(launch)->frame_bytes;
    size_t shared_bytes =
        aligned_up(launch->facts.total_shared_bytes + RESERVED_SHARED_BYTES, SHARED_STEP_BYTES);
    struct block *block =
        memory_aligned(head_bytes + launch->warp_count * frame_bytes + shared_bytes);
    unsigned char *next = (unsigned char *)block + head_bytes;

    block->launch = launch;
    for (uint32_t index = 0; index < launch->warp_count; index++, next += frame_bytes)
        create_warp(block, index, (struct frame *)next);
    block->shared = (struct ptx_window){SHARED_ADDRESSES, shared_bytes, next};
    return block;
}

void block_destroy(struct block *block)
{
    for (uint32_t index = 0; index < block->launch->warp_count; index++)
        free(block->warps[index].local);
    free(block);
}

void block_start(struct block *block, uint64_t number)
{
    const struct ptx_launch *launch = block->launch;
    const struct ptx_shape *shape = &launch->facts.shape;

    const uint32_t place[] = {number % shape->grid[0], number / shape->grid[0] % shape->grid[1],
                              number / shape->grid[0] / shape->grid[1]};

    row_fill(block->processor, sizeof(uint32_t), number % shape->processors);
    for (int axis = 0; axis < 3; axis++)
        row_fill(block->place[axis], sizeof(uint32_t), place[axis]);
    block->live = block->ready = ALL_LANES >> (LANES - launch->warp_count);
    if (block->has_arrivals)
        memset(block->barriers, 0, sizeof block->barriers);
    block->has_arrivals = false;
    for (struct warp *warp = block->warps; warp < block->warps + launch->warp_count; warp++) {
        warp->live = warp->all;
        warp->polls = warp->clock_reads = 0;
        warp->group_count = 1;
        warp->groups[0] = (struct group){warp->first_frame->function->ops, warp->first_frame,
                                         warp->all, GROUP_READY};
    }
}

void block_run(struct block *block)
{
    for (block->has_polled = false; block->ready && !block->has_polled;) {
        uint32_t round = block->ready;

        block->ready = 0;
        FOR_EACH_LANE (index, round) {
            warp_run(&block->warps[index]);
            if (block->launch->state)
                return;
        }
    }
    if (block->live && !block->ready) {
        const struct warp *warp = &block->warps[__builtin_ctz(block->live)];

        launch_stop(warp->groups[0].op - 1, warp, __builtin_ctz(warp->groups[0].lanes),
                    PTX_DEADLOCKED, "waits at a barrier that too few threads come to");
    }
}

static void open_if_complete(struct block *block, struct barrier *barrier)
{
    if (barrier->expected ? barrier->arrived < barrier->expected : block->live & ~barrier->waiting)
        return;
    FOR_EACH_LANE (index, barrier->waiting) {
        block->warps[index].barrier_votes = barrier->votes;
        warp_wake(&block->warps[index], GROUP_AT_BARRIER);
    }
    block->ready |= barrier->waiting;
    block->at_barriers &= ~barrier->waiting;
    *barrier = (struct barrier){};
}

void block_note_arrival(struct warp *warp)
{
    struct barrier *barrier = &warp->block->barriers[warp->barrier];

    barrier->arrived++;
    barrier->waiting |= 1U << warp->index;
    warp->block->at_barriers |= 1U << warp->index;
    open_if_complete(warp->block, barrier);
}

void block_note_exit(struct warp *warp)
{
    struct block *block = warp->block;

    block->live &= ~(1U << warp->index);
    for (int index = 0; block->at_barriers && index < BARRIERS; index++)
        if (block->barriers[index].waiting)
            open_if_complete(block, &block->barriers[index]);
}

const struct op *run_barrier(const struct op *op, struct warp *warp)
{
    uint32_t index = row32(op, warp, 1)[first_lane(warp)] % BARRIERS;
    struct barrier *barrier = &warp->block->barriers[index];
    uint32_t votes = *row32(op, warp, 3) & warp->active;

    barrier->expected = row32(op, warp, 2)[first_lane(warp)] / LANES;
    barrier->votes += votes ? __builtin_popcount(votes) : 0;
    if (!op->inverts) {
        warp->barrier = index;
        return warp_pause(warp, op + 1, GROUP_AT_BARRIER);
    }
    warp->block->has_arrivals = true;
    /* A warp counts once, in however many groups it comes. */
    barrier->arrived += (warp->active & warp->live & -warp->live) != 0;
    open_if_complete(warp->block, barrier);
    return op + 1;
}
