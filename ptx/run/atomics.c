/* Atomic instructions, and the barriers that live in shared memory. Lanes go in order. */
#include "run/handlers.h"
#include "run/memory.h"
#include "vector/numbers.h"

#include <string.h>

static uint32_t add_halves(uint32_t left, uint32_t right, struct small_format format)
{
    uint32_t sums = 0;

    for (int shift = 0; shift < 32; shift += 16)
        sums |= small_float_narrow(small_float_widen(left >> shift, format) +
                                       small_float_widen(right >> shift, format),
                                   format, ROUND_NEAREST, false)
                << shift;
    return sums;
}

static uint64_t add(const struct op *op, uint64_t old, uint64_t value)
{
    float left = float_from_bits(old);
    float right = float_from_bits(value);

    switch (op->type) {
    case TYPE_f32:
        return float_to_bits(
            canonical(op->flushes ? flushed(flushed(left) + flushed(right)) : left + right));
    case TYPE_f64:
        return double_to_bits(double_from_bits(old) + double_from_bits(value));
    case TYPE_f16:
    case TYPE_f16x2:
        return add_halves(old, value, SMALL_F16);
    case TYPE_bf16:
    case TYPE_bf16x2:
        return add_halves(old, value, SMALL_BF16);
    default:
        return old + value;
    }
}

static bool is_less(enum type type, uint64_t left, uint64_t right)
{
    return type == TYPE_s32   ? (int32_t)left < (int32_t)right
           : type == TYPE_s64 ? (int64_t)left < (int64_t)right
                              : left < right;
}

uint64_t atomic_combine(const struct op *op, uint64_t old, uint64_t value, uint64_t other)
{
    switch ((enum atomic)op->mode) {
    case ATOMIC_ADD:
        return add(op, old, value);
    case ATOMIC_MIN:
        return is_less(op->type, value, old) ? value : old;
    case ATOMIC_MAX:
        return is_less(op->type, old, value) ? value : old;
    case ATOMIC_AND:
        return old & value;
    case ATOMIC_OR:
        return old | value;
    case ATOMIC_XOR:
        return old ^ value;
    case ATOMIC_COMPARE:
        return old == (op->type == TYPE_b16 ? (uint16_t)value : value) ? other : old;
    case ATOMIC_INCREMENT:
        return old >= value ? 0 : old + 1;
    case ATOMIC_DECREMENT:
        return old == 0 || old > value ? value : old - 1;
    default:
        return value;
    }
}

#define UPDATE(type)                                                                               \
    {                                                                                              \
        typeof(type) *place = bytes;                                                               \
        type old = __atomic_load_n(place, __ATOMIC_RELAXED);                                       \
                                                                                                   \
        if (!op->inverts)                                                                          \
            *place = atomic_combine(op, old, value, other);                                        \
        while (op->inverts &&                                                                      \
               !__atomic_compare_exchange_n(place, &old, atomic_combine(op, old, value, other),    \
                                            true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))             \
            continue;                                                                              \
        return old;                                                                                \
    }

static uint64_t update(const struct op *op, void *bytes, unsigned size, uint64_t value,
                       uint64_t other)
{
    if (size == sizeof(uint16_t))
        UPDATE(uint16_t)
    if (size == sizeof(uint32_t))
        UPDATE(uint32_t)
    UPDATE(uint64_t)
}

const struct op *run_atomic(const struct op *op, struct warp *warp)
{
    unsigned size = type_bytes(op->type);

    FOR_EACH_LANE (lane, warp->active) {
        struct access access = {op, warp, (int)lane};
        void *bytes = memory_locate(access, memory_address(access), size, PTX_UPDATE);

        if (!bytes)
            return STOP;
        lane_set(row_at(op, warp, 0), size, access.lane,
                 update(op, bytes, size, lane_get(row_at(op, warp, 1), size, access.lane),
                        lane_get(row_at(op, warp, 2), size, access.lane)));
    }
    return op + 1;
}

/* The 64 bits of an mbarrier, which are opaque to programs. */
struct mbarrier_state {
    uint64_t expected : 20, pending : 20, bytes : 23, phase : 1;
};

const struct op *run_mbarrier(const struct op *op, struct warp *warp)
{
    bool is_waiting = false;

    FOR_EACH_LANE (lane, warp->active) {
        struct access access = {op, warp, (int)lane};
        struct mbarrier_state *state = (struct mbarrier_state *)memory_locate(
            access, memory_address(access), sizeof *state, PTX_UPDATE);
        uint64_t value =
            lane_get(row_at(op, warp, 1), op->mode == MBARRIER_TEST ? 8 : 4, access.lane);

        if (!state)
            return STOP;
        if (op->mode >= MBARRIER_TEST) {
            bool is_over = (value & 1) != state->phase;

            predicate_set(row32(op, warp, 0), is_over ? ALL_LANES : 0, 1U << lane);
            is_waiting |= !is_over;
            continue;
        }
        row64(op, warp, 0)[lane] = state->phase;
        if (op->mode == MBARRIER_INIT)
            *state = (struct mbarrier_state){.expected = value, .pending = value};
        else if (op->mode >= MBARRIER_EXPECT)
            state->bytes += op->mode == MBARRIER_EXPECT ? value : -value;
        else
            state->pending -= value;
        if (op->mode == MBARRIER_DROP)
            state->expected -= value;
        if (!state->pending && !state->bytes) {
            state->pending = state->expected;
            state->phase ^= 1;
        }
    }
    return is_waiting ? run_yield(op, warp) : op + 1;
}
