/* The code that a patched function jumps to, and the data that it reads. Also read by hook.S. */
#pragma once

#include "catalog_ids.h"

/* Of a call's register words, those that come before the vector registers. */
#define HOOK_INTEGER_WORDS 6

#define HOOK_ORIGINAL 8
#define HOOK_COUNTER 16
#define HOOK_STACK_WORDS 24
#define HOOK_WAS_NESTED 32

#define THREAD_DEPTH 0
#define THREAD_GENERATION 4
#define THREAD_CODE_START 8
#define THREAD_CODE_SIZE 16
#define THREAD_SHARD_OFFSET 24

#ifndef __ASSEMBLER__

#include <stdatomic.h>
#include <stdint.h>

constexpr int COUNTER_SHARDS = 32;

/* A token lets one call pass with no further attention. Threads take them from shards of their own,
 * so that they do not queue for one cache line. Shard 0, of threads that have none yet, is empty.
 */
struct counter {
    struct shard {
        alignas(64) _Atomic int64_t tokens; /* below 0 counts as 0 */
    } shards[COUNTER_SHARDS];
};

/* As a hook's counter, it has hook_count() ask hook_screen() instead. That loses the vector
 * registers, so the function must have no argument in one. */
extern struct counter hook_screened;

struct hook {
    /* Where calls go: `original`, or one of the three handlers below. */
    void (*_Atomic handler)(void);
    /* Runs the vendor's function as if it were not patched. */
    void (*original)(void);
    struct counter *_Atomic counter;
    uint64_t stack_words; /* even, which keeps the stack aligned */
    /* The dispatcher has seen a nested call, and need not see the others. */
    atomic_bool was_nested;
};

struct hook_thread {
    /* Above 0 while this thread is inside an intercepted call. */
    uint32_t depth;
    /* A stretch of addresses that held no vendor code in that hook_generation. */
    uint32_t generation;
    uintptr_t code_start, code_size;
    uintptr_t shard_offset; /* in bytes, in every counter */
};

extern thread_local struct hook_thread hook_thread __attribute__((tls_model("initial-exec")));
extern _Atomic uint32_t hook_generation;

/* Runs the original, marking the calls that it makes as nested. */
void hook_pass(void);
/* Passes a call of the program's on if it gets a token, and else goes on as hook_full(). */
void hook_count(void);
/* Hands the call to hook_dispatch(). */
void hook_full(void);

/* Defined by the injector. `registers` are the call's register words, and the stack words follow
 * `return_slot`. */
uint64_t hook_dispatch(struct hook *hook, const uint64_t *registers, void *const *return_slot);

/* Likewise. True if the call has been counted, and needs no further attention. */
bool hook_screen(const struct hook *hook, const uint64_t *registers, void *const *return_slot);

/* Lays those out as a call's words. */
static inline void hook_gather_words(uint64_t *words, const uint64_t *registers,
                                     void *const *return_slot, unsigned stack_words)
{
    __builtin_memcpy(words, registers, CALL_REGISTER_WORDS * sizeof *registers);
    for (unsigned index = 0; index < stack_words; index++)
        words[CALL_REGISTER_WORDS + index] = (uintptr_t)return_slot[1 + index];
}

/* Where a call has left its return address, given the caller's stack pointer. */
static inline void *const *hook_return_slot(uintptr_t caller_stack)
{
    return (void *const *)caller_stack - 1;
}

/* Calls the original with the given register and stack words. */
uint64_t hook_forward(const struct hook *hook, const uint64_t *words);

#endif
