/* The C side of hook.S. */
#include "hook.h"

#include <stddef.h>
#include <unwind.h>

static_assert(offsetof(struct hook, handler) == 0, "a stub jumps through the first member");
static_assert(offsetof(struct hook, original) == HOOK_ORIGINAL, "see hook.S");
static_assert(offsetof(struct hook, counter) == HOOK_COUNTER, "see hook.S");
static_assert(offsetof(struct hook, stack_words) == HOOK_STACK_WORDS, "see hook.S");
static_assert(offsetof(struct hook, was_nested) == HOOK_WAS_NESTED, "see hook.S");
static_assert(offsetof(struct hook_thread, shard_offset) == THREAD_SHARD_OFFSET, "see hook.S");
static_assert(offsetof(struct hook_thread, depth) == THREAD_DEPTH, "see hook.S");
static_assert(offsetof(struct hook_thread, generation) == THREAD_GENERATION, "see hook.S");
static_assert(offsetof(struct hook_thread, code_start) == THREAD_CODE_START, "see hook.S");
static_assert(offsetof(struct hook_thread, code_size) == THREAD_CODE_SIZE, "see hook.S");

thread_local struct hook_thread hook_thread;
_Atomic uint32_t hook_generation;
struct counter hook_screened;

/* Run by the unwinder when an exception or a cancellation leaves a call. A nested call that
 * hook_pass() hands on has no frame, and has not been counted. */
_Unwind_Reason_Code hook_personality(int, _Unwind_Action actions)
{
    if (actions & _UA_CLEANUP_PHASE)
        hook_thread.depth--;
    return _URC_CONTINUE_UNWIND;
}
