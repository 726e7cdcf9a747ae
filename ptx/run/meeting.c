/* Instructions at which some lanes of a warp meet: shuffles, votes, matches and reductions. The
 * lanes may come from different places in the code. */
#include "run/handlers.h"
#include "run/machine.h"

static bool has_all_come(const struct op *op, const struct warp *warp)
{
    const uint32_t *members = row32(op, warp, MEMBERS);
    uint32_t awaited = 0;

    if (warp->active == warp->live)
        return true;
    FOR_EACH_LANE (lane, warp->active)
        awaited |= members[lane];
    return !(awaited & warp->live & ~warp->active);
}

static void *exchange_for(const struct op *op, struct warp *warp)
{
    return type_bytes(op->type) == 8 ? (void *)warp->wide_exchange : warp->exchange;
}

const struct op *run_meeting(const struct op *op, struct warp *warp)
{
    const void *offered = row_at(op, warp, OFFERED);

    if (has_all_come(op, warp)) {
        warp->offered = offered;
        warp->present = warp->active;
        return op->inner(op, warp);
    }
    FOR_EACH_LANE (lane, warp->active) {
        unsigned bytes = type_bytes(op->type);

        lane_set(exchange_for(op, warp), bytes, lane, lane_get(offered, bytes, lane));
        warp->members[lane] = row32(op, warp, MEMBERS)[lane];
    }
    warp_pause(warp, op, GROUP_AT_MEETING);
    meetings_settle(warp, false);
    return STOP;
}

/* Those whose partners all wait with the same mask. */
static uint32_t complete_lanes(const struct warp *warp, uint32_t waiting)
{
    uint32_t complete = 0;

    for (uint32_t left = waiting; left;) {
        uint32_t members = warp->members[__builtin_ctz(left)];
        uint32_t agreeing = 0;

        FOR_EACH_LANE (lane, left)
            agreeing |= (uint32_t)(warp->members[lane] == members) << lane;
        if (!(members & warp->live & ~agreeing))
            complete |= agreeing;
        left &= ~agreeing;
    }
    return complete;
}

void meetings_settle(struct warp *warp, bool is_forced)
{
    struct group released[LANES];
    uint32_t count = 0;
    uint32_t waiting = 0;

    for (uint32_t index = 0; index < warp->group_count; index++)
        if (warp->groups[index].state == GROUP_AT_MEETING)
            waiting |= warp->groups[index].lanes;
    warp->present = is_forced ? waiting : complete_lanes(warp, waiting);
    for (uint32_t index = warp->group_count; warp->present && index-- > 0;) {
        struct group *group = &warp->groups[index];
        uint32_t lanes = group->lanes & warp->present;

        if (!lanes)
            continue;
        warp->offered = exchange_for(group->op, warp);
        warp_enter(warp, group->frame, lanes);
        released[count++] =
            (struct group){group->op->inner(group->op, warp), group->frame, lanes, GROUP_READY};
        group->lanes &= ~lanes;
        if (!group->lanes)
            *group = warp->groups[--warp->group_count];
    }
    while (count > 0)
        warp_park(warp, released[--count]);
}

const struct op *run_nothing(const struct op *op, struct warp *)
{
    return op + 1;
}

static const struct op *deliver(const struct op *op, const struct warp *warp,
                                const uint32_t *results)
{
    FOR_EACH_LANE (lane, warp->active)
        row32(op, warp, 0)[lane] = results[lane];
    return op + 1;
}

/* With `inverts`, it gives the lanes that differ. */
const struct op *run_match(const struct op *op, struct warp *warp)
{
    unsigned bytes = type_bytes(op->type);
    uint32_t results[LANES];

    FOR_EACH_LANE (lane, warp->active) {
        uint64_t own = lane_get(warp->offered, bytes, lane);
        uint32_t same = 0;

        for (int other = 0; other < LANES; other++)
            same |= (uint32_t)(lane_get(warp->offered, bytes, other) == own) << other;
        results[lane] =
            (op->inverts ? ~same : same) & warp->present & row32(op, warp, MEMBERS)[lane];
    }
    return deliver(op, warp, results);
}

const struct op *run_reduction(const struct op *op, struct warp *warp)
{
    const uint32_t *values = warp->offered;
    uint32_t results[LANES];
    uint32_t last_partners = 0;
    uint32_t result = 0;

    FOR_EACH_LANE (lane, warp->active) {
        uint32_t partners = (row32(op, warp, MEMBERS)[lane] & warp->present) | 1U << lane;

        if (partners != last_partners) {
            result = values[lane];
            FOR_EACH_LANE (other, partners & ~(1U << lane))
                result = atomic_combine(op, result, values[other], 0);
        }
        last_partners = partners;
        results[lane] = result;
    }
    return deliver(op, warp, results);
}
