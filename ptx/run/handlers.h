/* The handlers that are not rows of a table, with the operands that each takes. */
#pragma once

#include "run/op.h"

/* data: a text that says what is not supported. */
handler run_unsupported;
handler run_trap, run_exit, run_return, run_yield;

/* 1: the predicate, unless it always jumps. The polling form now and then lets others run. */
handler run_jump, run_branch, run_polling_branch;

/* data: a struct call_site. 1: the pointer, if it has no callee. */
handler run_call;

/* 0: the result. */
handler run_clock, run_active_mask, run_barrier_votes;

/* Runs `inner` with the rounding in `mode`. */
handler run_rounded;

/* Of predicates: 0 = the bit 2 * (1) + (2) of `mode`. */
handler run_logic;

/* 1: which barrier. 2: how many threads, or 0. 3: a vote. `inverts`: it only arrives. */
handler run_barrier;

/* Waits for the lanes in operand MEMBERS, and then runs `inner` on what they OFFERED. */
handler run_meeting;
enum { OFFERED = 2, MEMBERS };

/* Inner handlers of a meeting. A shuffle has a predicate result too, and its operands b and c come
 * last. */
handler run_nothing, run_match, run_reduction;
enum shuffle { SHUFFLE_UP, SHUFFLE_DOWN, SHUFFLE_BUTTERFLY, SHUFFLE_INDEX };

/* 0: the old value. 1, 2: the operands. `inverts`: the host may be racing it. */
handler run_atomic;
enum atomic {
    ATOMIC_ADD,
    ATOMIC_MIN,
    ATOMIC_MAX,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_EXCHANGE,
    ATOMIC_COMPARE,
    ATOMIC_INCREMENT,
    ATOMIC_DECREMENT
};
#define ATOMIC_WORDS "add|min|max|and|or|xor|exch|cas|inc|dec"

/* What the op's `mode` and `type` make of the old value and the operands. */
uint64_t atomic_combine(const struct op *op, uint64_t old, uint64_t value, uint64_t other);

/* Copies to generic address 0 from generic address 1. 2: the size. 3: how much of it is read. */
handler run_copy;

/* 0: a token, or whether the phase is over. 1: a count, a token or a parity. */
handler run_mbarrier;
enum mbarrier {
    MBARRIER_INIT,
    MBARRIER_ARRIVE,
    MBARRIER_DROP,
    MBARRIER_EXPECT,
    MBARRIER_COMPLETE,
    MBARRIER_TEST,
    MBARRIER_TEST_PARITY
};

/* 0 to 3: the channels. ADDRESS: the handle. The coordinates are in the warp's scratch rows, with
 * the layer in the last. `type` is that of the coordinates, or of a surface's values. */
handler run_texture, run_surface;
enum geometry { GEOMETRY_1D, GEOMETRY_2D, GEOMETRY_3D, GEOMETRY_CUBE };
enum surface_edge { SURFACE_TRAP, SURFACE_CLAMP, SURFACE_ZERO };
