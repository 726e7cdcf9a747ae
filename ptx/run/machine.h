/* The state of a running kernel: a launch has blocks, a block has warps, and a warp's lanes are in
 * groups, each at one place in the code. */
#pragma once

#include "run/op.h"

constexpr int BARRIERS = 16;
constexpr int WINDOWS = 32;
constexpr int FRAGMENT_WORDS = 8;

/* One call of a function, by some lanes. Its registers follow it. */
struct frame {
    alignas(64) struct frame *caller;
    const struct op *call; /* in the caller */
    const struct function *function;
    uint32_t lanes; /* those that have not returned */
    uint32_t depth, local_start;
};

enum group_state : uint8_t { GROUP_READY, GROUP_YIELDED, GROUP_AT_MEETING, GROUP_AT_BARRIER };

struct group {
    const struct op *op;
    struct frame *frame;
    uint32_t lanes;
    enum group_state state;
};

struct warp {
    /* Rows that operands name. `scratch` holds the inputs of an op that has too many. */
    alignas(64) uint32_t thread[3][LANES], number[LANES], scratch[4][LANES];

    /* The group that runs. */
    char *bases[BASE_COUNT]; /* each less its own index, which operands add back */
    uint32_t active;
    const struct op *limit; /* where another group of its frame is waiting, or STOP */
    struct frame *frame;

    struct block *block;
    struct frame *first_frame;
    uint32_t all, live, index;
    uint32_t polls, clock_reads;
    uint32_t barrier, barrier_votes;

    /* A row for each word of a thread's local memory. */
    uint32_t (*local)[LANES];
    uint32_t local_bytes;

    /* What the lanes that meet have brought. */
    const void *offered;
    uint32_t present;
    alignas(64) uint64_t wide_exchange[LANES];
    uint32_t exchange[LANES], members[LANES];

    uint32_t group_count;
    struct group groups[LANES];
};

struct barrier {
    uint32_t waiting; /* a bit for each warp */
    uint32_t arrived, expected, votes;
};

struct block {
    alignas(64) uint32_t place[3][LANES], processor[LANES];
    uint32_t fragments[3 * FRAGMENT_WORDS][LANES];      /* of the matrices of one instruction */
    struct ptx_window windows[PTX_UPDATE + 1][WINDOWS]; /* for each use */
    struct ptx_window shared;
    struct ptx_launch *launch;
    struct block *next;
    uint32_t live, ready, at_barriers; /* a bit for each warp */
    bool has_polled;
    bool has_arrivals; /* that did not wait, so a barrier may be left half full */
    struct barrier barriers[BARRIERS];
    struct warp warps[];
};

struct launch_facts {
    struct ptx_shape shape;
    uint32_t total_shared_bytes;
    uint32_t workspace[2];
};

struct ptx_launch {
    const struct symbol *kernel;
    struct launch_facts facts;
    struct ptx_device *device;
    struct arena arena;
    char *constants;
    struct ptx_window parameters, workspace;
    uint32_t warp_count;
    uint64_t next_block, block_count;
    struct block *running, *idle;
    uint32_t running_count;
    struct frame **spare_frames; /* a list for each function */
    int64_t budget;
    enum ptx_state state; /* PTX_FINISHED until something stops it */
    struct ptx_error *why;
};

static inline void *row_at(const struct op *op, const struct warp *warp, int index)
{
    ref operand = op->operands[index];

    return warp->bases[operand % BASE_COUNT] + operand;
}

static inline uint32_t *row32(const struct op *op, const struct warp *warp, int index)
{
    return row_at(op, warp, index);
}

static inline uint64_t *row64(const struct op *op, const struct warp *warp, int index)
{
    return row_at(op, warp, index);
}

/* One lane of a row whose values have `bytes` each. */
static inline uint64_t lane_get(const void *row, unsigned bytes, int lane)
{
    return bytes == 8 ? ((const uint64_t *)row)[lane] : ((const uint32_t *)row)[lane];
}

static inline void lane_set(void *row, unsigned bytes, int lane, uint64_t value)
{
    if (bytes == 8)
        ((uint64_t *)row)[lane] = value;
    else
        ((uint32_t *)row)[lane] = (uint32_t)value;
}

static inline void predicate_set(uint32_t *predicate, uint32_t value, uint32_t lanes)
{
    *predicate = (*predicate & ~lanes) | (value & lanes);
}

static inline int first_lane(const struct warp *warp)
{
    return __builtin_ctz(warp->active);
}

#define FOR_EACH_LANE(lane, lanes)                                                                 \
    for (uint32_t lane##_left = (lanes), lane;                                                     \
         lane##_left && ((lane) = __builtin_ctz(lane##_left), true);                               \
         lane##_left &= lane##_left - 1)

/* Ends the launch because of what one thread does, and returns STOP. */
[[gnu::format(printf, 5, 6), gnu::cold]] const struct op *
launch_stop(const struct op *op, const struct warp *warp, int lane, enum ptx_state state,
            const char *format, ...);

/* Ends an op that takes as long as `cost` ordinary ones, so that the budget bounds the time. */
static inline const struct op *warp_charge(const struct op *op, const struct warp *warp,
                                           int64_t cost)
{
    return (warp->block->launch->budget -= cost) > 0 ? op + 1 : STOP;
}

/* Fills a row with one value. */
void row_fill(void *row, unsigned bytes, uint64_t value);

/* Makes the group's lanes the ones that run. */
static inline void warp_enter(struct warp *warp, struct frame *frame, uint32_t lanes)
{
    warp->frame = frame;
    warp->bases[BASE_FRAME] = (char *)(frame + 1) - BASE_FRAME;
    warp->active = lanes;
}

/* Sets lanes aside, with any others that are in the same place and state. */
static inline void warp_park(struct warp *warp, struct group group)
{
    for (struct group *each = warp->groups; each < warp->groups + warp->group_count; each++)
        if (each->op == group.op && each->frame == group.frame && each->state == group.state) {
            each->lanes |= group.lanes;
            return;
        }
    warp->groups[warp->group_count++] = group;
}

/* Parks the active lanes at `next`, and returns STOP. */
static inline const struct op *warp_pause(struct warp *warp, const struct op *next,
                                          enum group_state state)
{
    warp_park(warp, (struct group){next, warp->frame, warp->active, state});
    return STOP;
}

/* Runs until no lane can go on in this turn. */
void warp_run(struct warp *warp);

/* Makes every group in `state` ready. */
static inline void warp_wake(struct warp *warp, enum group_state state)
{
    for (uint32_t index = 0; index < warp->group_count; index++)
        if (warp->groups[index].state == state)
            warp->groups[index].state = GROUP_READY;
}

/* Lets the lanes go on whose partners have all come, or all lanes that wait if it is `forced`. */
void meetings_settle(struct warp *warp, bool is_forced);

struct block *block_create(struct ptx_launch *launch);
void block_start(struct block *block, uint64_t number);
void block_destroy(struct block *block);

/* Runs until the block ends, or may be waiting for another. */
void block_run(struct block *block);

/* For a warp whose live lanes are all at a barrier, and for one that has none left. */
void block_note_arrival(struct warp *warp);
void block_note_exit(struct warp *warp);
