/* The handlers that are compiled once for each width of vector. */
#include "run/handlers.h"
#include "variant.h"
#include "vector/access.h"

#ifndef HANDLERS
#define HANDLERS handlers_plain
#endif

#define ROW DEFINE_HANDLER
#include "vector/common.def"
#undef ROW

static const struct op *run_select32(const struct op *op, struct warp *warp)
{
    union values values;

    lanes_blend(&values, row32(op, warp, 1), row32(op, warp, 2), 4, *row32(op, warp, 3));
    commit(op, warp, 0, &values, 4);
    return op + 1;
}

static const struct op *run_select64(const struct op *op, struct warp *warp)
{
    union values values;

    lanes_blend(&values, row64(op, warp, 1), row64(op, warp, 2), 8, *row32(op, warp, 3));
    commit(op, warp, 0, &values, 8);
    return op + 1;
}

static const struct op *run_shuffle(const struct op *op, struct warp *warp)
{
    const s32 *amounts = row_at(op, warp, 4);
    const s32 *bounds = row_at(op, warp, 5);
    const enum shuffle mode = op->mode;
    union values sources, are_valid, values;

    for (s32 lane = 0; lane < LANES; lane++) {
        s32 amount = amounts[lane] & 31;
        s32 segment = bounds[lane] >> 8 & 31;
        s32 last = (lane & segment) | (bounds[lane] & 31 & ~segment);
        s32 source = mode == SHUFFLE_UP          ? lane - amount
                     : mode == SHUFFLE_DOWN      ? lane + amount
                     : mode == SHUFFLE_BUTTERFLY ? lane ^ amount
                                                 : (lane & segment) | (amount & ~segment);
        bool is_valid = mode == SHUFFLE_UP ? source >= last : source <= last;

        sources.narrow[lane] = is_valid ? source : lane;
        are_valid.narrow[lane] = -(u32)is_valid;
    }
    lanes_permute(values.narrow, warp->offered, sources.narrow);
    commit(op, warp, 0, &values, 4);
    commit_predicate(op, warp, 1, &are_valid);
    return op + 1;
}

/* A lane that votes yes offers all ones. */
static const struct op *run_ballot(const struct op *op, struct warp *warp)
{
    u32 ballot = lanes_mask(warp->offered) & warp->present;
    union values values;

    for (int lane = 0; lane < LANES; lane++)
        values.narrow[lane] = ballot & row32(op, warp, MEMBERS)[lane];
    commit(op, warp, 0, &values, 4);
    return op + 1;
}

/* The commonest atomic instruction. */
static const struct op *run_add_to_generic(const struct op *op, struct warp *warp)
{
    return access_generic(op, warp, (struct form){PTX_UPDATE, 4, 1}) ? op + 1
                                                                     : run_atomic(op, warp);
}

static const struct op *run_add_to_shared(const struct op *op, struct warp *warp)
{
    return access_shared(op, warp, (struct form){PTX_UPDATE, 4, 1}) ? op + 1 : run_atomic(op, warp);
}

#define DEFINE_ACCESS(way, addressing, writes, width, count)                                       \
    static const struct op *run_##way##_##writes##_##width##_##count(const struct op *op,          \
                                                                     struct warp *warp)            \
    {                                                                                              \
        return access_##way(op, warp, (struct form){writes, width, count})                         \
                   ? op + 1                                                                        \
                   : memory_access_slowly(op, warp);                                               \
    }
#define LIST_ACCESS(way, addressing, writes, width, count)                                         \
    [ACCESS_ROW(addressing, writes, width, count)] = run_##way##_##writes##_##width##_##count,

/* The other forms are rare enough to go one lane at a time. */
// clang-format off
#define EACH_SIZE(X, ...) \
    X(__VA_ARGS__, 1, 1) X(__VA_ARGS__, 2, 1) X(__VA_ARGS__, 4, 1) X(__VA_ARGS__, 8, 1) \
    X(__VA_ARGS__, 1, 4) X(__VA_ARGS__, 2, 2) X(__VA_ARGS__, 2, 4) X(__VA_ARGS__, 4, 2) \
    X(__VA_ARGS__, 4, 4) X(__VA_ARGS__, 8, 2)
// clang-format on
#define EACH_DIRECTION(X, ...) EACH_SIZE(X, __VA_ARGS__, 0) EACH_SIZE(X, __VA_ARGS__, 1)
#define EACH_ACCESS(X)                                                                             \
    EACH_DIRECTION(X, generic, ADDRESSING_GENERIC)                                                 \
    EACH_DIRECTION(X, shared, ADDRESSING_SHARED) EACH_DIRECTION(X, local, ADDRESSING_LOCAL)

EACH_ACCESS(DEFINE_ACCESS)

handler *const HANDLERS[ROW_LAST_VECTORISED + 1] = {
#define ROW LIST_HANDLER
#include "vector/common.def"
    ROW(select32) ROW(select64) ROW(shuffle) ROW(ballot) ROW(add_to_generic) ROW(add_to_shared)
        EACH_ACCESS(LIST_ACCESS)
#undef ROW
};
