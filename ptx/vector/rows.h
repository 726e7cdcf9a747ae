/* Turns a row of common.def or rare.def into a handler:
 *
 *     ROW(name, pattern, type of the result, types of a, b, c and d, the result for one lane)
 *
 * A pattern is an instruction, in which "a|b" is either word and "a|" may be left out. A row with a
 * floating-point result takes .ftz, .sat and a rounding as well. Other code emits those with none.
 */
#pragma once

#include "lanes.h"
#include "run/machine.h"
#include "vector/approximations.h"
#include "vector/numbers.h"

typedef u32 none;
typedef bool pred;

/* How a row holds a type. */
typedef u32 cell_none, cell_u16, cell_s16, cell_u32;
typedef s32 cell_s32, cell_pred;
typedef u64 cell_u64;
typedef s64 cell_s64;
typedef f32 cell_f32;
typedef f64 cell_f64;

#define TEMPLATE [[gnu::always_inline]] static inline

/* Writes the active lanes of operand `index`. */
TEMPLATE void commit(const struct op *op, const struct warp *warp, int index, const void *results,
                     unsigned bytes)
{
    lanes_store(row_at(op, warp, index), results, bytes, warp->active);
}

TEMPLATE void commit_predicate(const struct op *op, const struct warp *warp, int index,
                               const void *flags)
{
    predicate_set(row32(op, warp, index), lanes_mask(flags) ^ -(u32)op->inverts, warp->active);
}

/* .ftz also flushes what reaches the least normal number only by rounding as a subnormal one. */
#define UNLESS_TINY(value, doubled)                                                                \
    (flushes && fabsf((f32)(doubled)) < 0x1p-125F ? (value) * 0 : (value))

#define IS_TYPE(type, wanted) __builtin_types_compatible_p(type, wanted)
#define FLUSHED_IF(flushes, type, value)                                                           \
    _Generic((type)0, f32: (flushes) ? flushed(value) : (value), default: (type)(value))
#define FINISHED(type, value)                                                                      \
    _Generic((type)0, f32: canonical(value), pred: -(s32)(value), default: (value))
#define INPUT(type, index) FLUSHED_IF(flushes, type, ((cell_##type *)row_at(op, warp, index))[lane])

/* NOLINTBEGIN(bugprone-macro-parentheses): most arguments are types. */
#define DEFINE_HANDLER(name, pattern, R, A, B, C, D, expression)                                   \
    TEMPLATE void compute_##name(const struct op *op, const struct warp *warp, bool flushes)       \
    {                                                                                              \
        alignas(64) cell_##R results[LANES];                                                       \
                                                                                                   \
        for (int lane = 0; lane < LANES; lane++) {                                                 \
            [[maybe_unused]] A a = INPUT(A, 1);                                                    \
            [[maybe_unused]] B b = INPUT(B, 2);                                                    \
            [[maybe_unused]] C c = INPUT(C, 3);                                                    \
            [[maybe_unused]] D d = INPUT(D, 4);                                                    \
            R result = (R)(expression);                                                            \
                                                                                                   \
            results[lane] = FINISHED(R, FLUSHED_IF(flushes, R, result));                           \
        }                                                                                          \
        if (IS_TYPE(R, pred))                                                                      \
            commit_predicate(op, warp, 0, results);                                                \
        else                                                                                       \
            commit(op, warp, 0, results, sizeof *results);                                         \
    }                                                                                              \
    static const struct op *run_##name(const struct op *op, struct warp *warp)                     \
    {                                                                                              \
        if ((IS_TYPE(R, f32) || IS_TYPE(A, f32)) && op->flushes)                                   \
            compute_##name(op, warp, true);                                                        \
        else                                                                                       \
            compute_##name(op, warp, false);                                                       \
        return op + 1;                                                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define LIST_HANDLER(name, ...) [ROW_##name] = run_##name,
