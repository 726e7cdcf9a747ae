/* Which lanes of a warp run. The group in the deepest call goes first, and there the one that is
 * furthest back in the code, so that lanes which took different paths meet again. */
#include "run/handlers.h"
#include "run/machine.h"

/* A loop that may be waiting for another thread gives way after this many rounds. */
constexpr int POLLS_PER_TURN = 64;

static bool goes_before(const struct group *left, const struct group *right)
{
    return left->frame == right->frame ? left->op < right->op
                                       : left->frame->depth > right->frame->depth;
}

/* Takes the next group off the list. NULL if none is ready. */
static const struct op *choose(struct warp *warp)
{
    struct group *best = nullptr;

    for (struct group *each = warp->groups; each < warp->groups + warp->group_count; each++)
        if (each->state == GROUP_READY && (!best || goes_before(each, best)))
            best = each;
    if (!best)
        return nullptr;

    const struct op *op = best->op;

    warp_enter(warp, best->frame, best->lanes);
    if (best != &warp->groups[--warp->group_count])
        *best = warp->groups[warp->group_count];
    warp->limit = STOP;
    for (struct group *each = warp->groups; each < warp->groups + warp->group_count; each++)
        if (each->state == GROUP_READY && each->frame == warp->frame && each->op < warp->limit)
            warp->limit = each->op;
    return op;
}

static bool has_group(const struct warp *warp, enum group_state state)
{
    for (uint32_t index = 0; index < warp->group_count; index++)
        if (warp->groups[index].state == state)
            return true;
    return false;
}

static void run_ready_groups(struct warp *warp)
{
    struct ptx_launch *launch = warp->block->launch;
    for (const struct op *op; launch->budget > 0 && !launch->state && (op = choose(warp));) {
        const int64_t granted = launch->budget;
        int64_t left = granted;

        while (op < warp->limit && left-- > 0)
            op = op->run(op, warp);
        launch->budget -= granted - left;
        if (op != STOP)
            warp_pause(warp, op, GROUP_READY);
    }
    if (launch->budget <= 0 && !launch->state)
        launch->state = PTX_OUT_OF_BUDGET;
}

void warp_run(struct warp *warp)
{
    struct block *block = warp->block;

    run_ready_groups(warp);
    if (block->launch->state)
        return;
    if (!warp->live) {
        block_note_exit(warp);
    } else if (has_group(warp, GROUP_YIELDED)) {
        warp_wake(warp, GROUP_YIELDED);
        block->ready |= 1U << warp->index;
    } else if (has_group(warp, GROUP_AT_MEETING)) {
        /* Their mask names lanes that are at a barrier. Hardware often gets away with that. */
        meetings_settle(warp, true);
        block->ready |= 1U << warp->index;
    } else {
        block_note_arrival(warp);
    }
}

const struct op *run_jump(const struct op *op, struct warp *)
{
    return op->target;
}

static uint32_t jumping_lanes(const struct op *op, const struct warp *warp)
{
    return (*row32(op, warp, 1) ^ -(uint32_t)op->inverts) & warp->active;
}

/* Parks `lanes` at `later`, and goes on with the others. */
static const struct op *split(struct warp *warp, uint32_t lanes, const struct op *later,
                              const struct op *now)
{
    warp_park(warp, (struct group){later, warp->frame, lanes, GROUP_READY});
    warp->active &= ~lanes;
    if (later < warp->limit)
        warp->limit = later;
    return now;
}

const struct op *run_branch(const struct op *op, struct warp *warp)
{
    uint32_t lanes = jumping_lanes(op, warp);

    if (!lanes)
        return op + 1;
    if (lanes == warp->active)
        return op->target;
    return op->target > op ? split(warp, lanes, op->target, op + 1)
                           : split(warp, warp->active & ~lanes, op + 1, op->target);
}

const struct op *run_polling_branch(const struct op *op, struct warp *warp)
{
    const struct op *next = run_branch(op, warp);

    if (next > op || ++warp->polls % POLLS_PER_TURN)
        return next;
    warp->block->has_polled = true;
    return warp_pause(warp, next, GROUP_YIELDED);
}

const struct op *run_yield(const struct op *op, struct warp *warp)
{
    return warp_pause(warp, op + 1, GROUP_YIELDED);
}

const struct op *run_exit(const struct op *, struct warp *warp)
{
    warp->live &= ~warp->active;
    if (warp->group_count)
        meetings_settle(warp, false);
    return STOP;
}

const struct op *run_trap(const struct op *op, struct warp *warp)
{
    return launch_stop(op, warp, first_lane(warp), PTX_TRAPPED, "traps");
}

const struct op *run_unsupported(const struct op *op, struct warp *warp)
{
    return launch_stop(op, warp, first_lane(warp), PTX_UNSUPPORTED, "uses %s",
                       (const char *)op->data);
}

static const struct op *give(const struct op *op, const struct warp *warp, uint64_t value)
{
    FOR_EACH_LANE (lane, warp->active)
        lane_set(row_at(op, warp, 0), type_bytes(op->type), lane, value);
    return op + 1;
}

const struct op *run_active_mask(const struct op *op, struct warp *warp)
{
    return give(op, warp, warp->active);
}

const struct op *run_barrier_votes(const struct op *op, struct warp *warp)
{
    return give(op, warp, warp->barrier_votes);
}

/* Time passes only when it is read, and ever faster, so that a loop that waits for it soon ends. */
const struct op *run_clock(const struct op *op, struct warp *warp)
{
    constexpr uint32_t LONGEST_STEP = 2048;
    static uint64_t cycles;

    warp->clock_reads += warp->clock_reads < LONGEST_STEP;
    cycles += warp->clock_reads * warp->clock_reads;
    return give(op, warp, cycles);
}

const struct op *run_logic(const struct op *op, struct warp *warp)
{
    uint32_t a = *row32(op, warp, 1);
    uint32_t b = *row32(op, warp, 2);
    uint32_t result = (op->mode & 1 ? ~a & ~b : 0) | (op->mode & 2 ? ~a & b : 0) |
                      (op->mode & 4 ? a & ~b : 0) | (op->mode & 8 ? a & b : 0);

    predicate_set(row32(op, warp, 0), result, warp->active);
    return op + 1;
}
