/* Loads and stores for a whole warp. Whatever is unusual goes one lane at a time instead. */
#pragma once

#include "run/memory.h"
#include "vector/rows.h"
#include <string.h>

/* What the handler is compiled for. */
struct form {
    enum ptx_use use;      /* an update adds operand 1, and gives the old value */
    unsigned width, count; /* bytes of each value, and how many each lane has */
};

union values {
    alignas(64) u32 narrow[LANES];
    u64 wide[LANES];
};

TEMPLATE u64 value_read(const unsigned char *bytes, unsigned width)
{
    return width == 1   ? *bytes
           : width == 2 ? *(const u16 *)bytes
           : width == 4 ? *(const u32 *)bytes
                        : *(const u64 *)bytes;
}

TEMPLATE void value_write(unsigned char *bytes, unsigned width, u64 value)
{
    if (width == 1)
        *bytes = value;
    else if (width == 2)
        *(u16 *)bytes = value;
    else if (width == 4)
        *(u32 *)bytes = value;
    else
        *(u64 *)bytes = value;
}

TEMPLATE unsigned cell_bytes(struct form form)
{
    return form.width == 8 ? 8 : 4;
}

/* Lane n is `stride` * n bytes from `bytes`. A store must have all its lanes. */
TEMPLATE void move_evenly(const struct op *op, const struct warp *warp, struct form form,
                          unsigned char *bytes, unsigned stride)
{
    union values values[4];

    for (unsigned index = 0; form.use && index < form.count; index++)
        lanes_store(&values[index], row_at(op, warp, (int)index), cell_bytes(form), ALL_LANES);
    for (int lane = 0; lane < LANES; lane++)
        for (unsigned index = 0; index < form.count; index++) {
            unsigned char *place = bytes + lane * stride + index * form.width;

            if (form.use)
                value_write(place, form.width, lane_get(&values[index], form.width, lane));
            else
                lane_set(&values[index], form.width, lane, value_read(place, form.width));
        }
    for (unsigned index = 0; !form.use && index < form.count; index++)
        commit(op, warp, (int)index, &values[index], cell_bytes(form));
}

TEMPLATE bool may_move_evenly(const struct warp *warp, struct form form)
{
    return form.use == PTX_READ || (form.use == PTX_WRITE && warp->active == ALL_LANES);
}

TEMPLATE void move_lane(void *const *rows, struct form form, unsigned char *bytes, int lane)
{
    if (form.use == PTX_UPDATE) {
        u32 old = *(u32 *)bytes;

        *(u32 *)bytes = old + ((u32 *)rows[1])[lane];
        ((u32 *)rows[0])[lane] = old;
        return;
    }
    for (unsigned index = 0; index < form.count; index++, bytes += form.width)
        if (form.use)
            value_write(bytes, form.width, lane_get(rows[index], form.width, lane));
        else
            lane_set(rows[index], form.width, lane, value_read(bytes, form.width));
}

/* In a block of two dimensions, each run of eight lanes often has a part of a line, or one value.
 */
TEMPLATE bool move_run(void *row, struct form form, unsigned char *bytes, const u32 *offsets)
{
    if (form.count > 1 || form.width < 4 || form.use == PTX_UPDATE)
        return false;
    if (lanes_run_has_step(offsets, form.width))
        memcpy(form.use ? bytes + *offsets : row, form.use ? row : bytes + *offsets,
               LANES_PER_RUN * form.width);
    else if (form.use == PTX_READ && lanes_run_has_step(offsets, 0))
        for (u64 lane = 0, value = value_read(bytes + *offsets, form.width); lane < LANES_PER_RUN;
             lane++)
            lane_set(row, form.width, (int)lane, value);
    else
        return false;
    return true;
}

TEMPLATE void move_scattered(const struct op *op, const struct warp *warp, struct form form,
                             unsigned char *bytes, const u32 *offsets)
{
    const u32 active = warp->active;
    void *rows[4];

    for (unsigned index = 0; index < form.count + (form.use == PTX_UPDATE); index++)
        rows[index] = row_at(op, warp, (int)index);
    for (int first = 0; first < LANES; first += LANES_PER_RUN) {
        u32 run = low_bits(LANES_PER_RUN) << first;

        if (run & ~active)
            FOR_EACH_LANE (lane, run & active)
                move_lane(rows, form, bytes + offsets[lane], (int)lane);
        else if (!move_run((char *)rows[0] + first * form.width, form, bytes, offsets + first))
            for (int lane = 0; lane < LANES_PER_RUN; lane++)
                move_lane(rows, form, bytes + offsets[first + lane], first + lane);
    }
}

/* The active lanes for which `condition` holds. */
/* NOLINTBEGIN(bugprone-assignment-in-if-condition,bugprone-inc-dec-in-conditions): it is a loop. */
#define LANES_WHERE(condition)                                                                     \
    ({                                                                                             \
        alignas(64) s32 flags[LANES];                                                              \
                                                                                                   \
        for (int lane = 0; lane < LANES; lane++)                                                   \
            flags[lane] = -(s32)(condition);                                                       \
        lanes_mask(flags) & warp->active;                                                          \
    })

/* `room` is how many bytes follow `bytes`, which is aligned. False if some lane does not fit. */
TEMPLATE bool move(const struct op *op, const struct warp *warp, struct form form,
                   unsigned char *bytes, u32 room, const u32 *offsets, u32 first)
{
    const u32 size = form.width * form.count;
    u32 start = first - first_lane(warp) * size;

    if (may_move_evenly(warp, form) && !LANES_WHERE(offsets[lane] - lane * size != start) &&
        start % size == 0 && (u64)start + LANES * size <= room)
        move_evenly(op, warp, form, bytes + start, size);
    else if (LANES_WHERE((offsets[lane] > room - size) | (offsets[lane] % size != 0)))
        return false;
    else if (form.use == PTX_READ && size != sizeof(u32) && !LANES_WHERE(offsets[lane] != first))
        move_evenly(op, warp, form, bytes + first, 0);
    else
        move_scattered(op, warp, form, bytes, offsets);
    return true;
}

TEMPLATE bool access_shared(const struct op *op, const struct warp *warp, struct form form)
{
    const struct ptx_window *shared = &warp->block->shared;
    const u32 *addresses = row32(op, warp, ADDRESS);
    alignas(64) u32 offsets[LANES];

    for (int lane = 0; lane < LANES; lane++)
        offsets[lane] = addresses[lane] + (u32)op->offset;
    return move(op, warp, form, shared->bytes, shared->size, offsets,
                addresses[first_lane(warp)] + (u32)op->offset);
}

/* Offsets are counted from a little before the first lane's address, so that 32 bits hold them. */
TEMPLATE bool access_generic(const struct op *op, const struct warp *warp, struct form form)
{
    constexpr u64 REACH = 1 << 30;
    const u32 size = form.width * form.count;
    const struct ptx_window *window = &warp->block->windows[form.use][op->window];
    const u64 *addresses = row64(op, warp, ADDRESS);
    u64 first = addresses[first_lane(warp)] + op->offset;
    alignas(64) u32 offsets[LANES];

    if (first % size || (!window_holds(window, first, size) &&
                         !memory_open_window(op, warp, first, size, form.use)))
        return false;
    if (form.use != PTX_UPDATE && warp->active == ALL_LANES &&
        addresses[LANES - 1] == addresses[0] + (LANES - 1) * size &&
        window_holds(window, first, LANES * size) && lanes_have_step(addresses, size)) {
        move_evenly(op, warp, form, window->bytes + (first - window->start), size);
        return true;
    }

    u64 origin = first - LEAST(first - window->start, REACH) / size * size;
    u64 room = LEAST(window->start + window->size - origin, 2 * REACH);

    for (int lane = 0; lane < LANES; lane++) {
        u64 offset = addresses[lane] + (op->offset - origin);

        offsets[lane] = offset >> 32 ? UINT32_MAX : (u32)offset;
    }
    return move(op, warp, form, window->bytes + (origin - window->start), room, offsets,
                first - origin);
}

/* An array that each lane indexes differently. */
TEMPLATE bool move_local_apart(const struct op *op, const struct warp *warp, struct form form)
{
    const u32 *addresses = row32(op, warp, ADDRESS);
    const u32 shift = (u32)op->offset;
    void *row = row_at(op, warp, 0);

    if (form.count > 1 || form.width > sizeof(u32) ||
        LANES_WHERE((addresses[lane] + shift >= warp->local_bytes) |
                    ((addresses[lane] + shift) % form.width != 0)))
        return false;
    FOR_EACH_LANE (lane, warp->active)
        move_lane(&row, form, memory_local(warp, (int)lane, addresses[lane] + shift), (int)lane);
    return true;
}

/* Usually all lanes have one address, and then whole rows move. */
TEMPLATE bool access_local(const struct op *op, const struct warp *warp, struct form form)
{
    const u32 size = form.width * form.count;
    const u32 *addresses = row32(op, warp, ADDRESS);
    u32 first = addresses[first_lane(warp)];
    u32 offset = first + (u32)op->offset;

    if (LANES_WHERE(addresses[lane] != first))
        return move_local_apart(op, warp, form);
    if (offset % size || (u64)offset + size > warp->local_bytes)
        return false;
    for (unsigned index = 0; index < form.count; index++, offset += form.width) {
        u32(*words)[LANES] = &warp->local[offset / 4];
        u32 shift = form.width < 4 ? offset % 4 * 8 : 0;
        u32 bits = low_bits(8 * form.width) << shift;
        const void *row = row_at(op, warp, (int)index);
        union values values, high;

        for (int lane = 0; !form.use && lane < LANES; lane++)
            lane_set(&values, form.width, lane,
                     (words[0][lane] & bits) >> shift |
                         (form.width == 8 ? (u64)words[1][lane] << 32 : 0));
        for (int lane = 0; form.use && lane < LANES; lane++) {
            u64 value = lane_get(row, form.width, lane);

            values.narrow[lane] = (words[0][lane] & ~bits) | ((u32)value << shift & bits);
            high.narrow[lane] = value >> 32;
        }
        if (!form.use)
            commit(op, warp, (int)index, &values, cell_bytes(form));
        if (form.use)
            lanes_store(words[0], &values, sizeof(u32), warp->active);
        if (form.use && form.width == 8)
            lanes_store(words[1], &high, sizeof(u32), warp->active);
    }
    return true;
}
/* NOLINTEND(bugprone-assignment-in-if-condition,bugprone-inc-dec-in-conditions) */
