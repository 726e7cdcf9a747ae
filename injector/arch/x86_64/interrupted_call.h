/* A system call that a signal has made fail with EINTR, as the handler sees it. */
#pragma once

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <ucontext.h>

constexpr int SYSTEM_CALL_INSTRUCTION_BYTES = 2;

static inline bool context_has_interrupted_call(const ucontext_t *context)
{
    const greg_t *r = context->uc_mcontext.gregs;

    /* The instruction leaves the address that follows it in RCX. */
    return r[REG_RAX] == -EINTR && r[REG_RCX] == r[REG_RIP];
}

static inline uintptr_t context_stack(const ucontext_t *context)
{
    return context->uc_mcontext.gregs[REG_RSP];
}

/* The call's number if the instruction before it sets that, or else -1. */
static inline long context_guess_call(const ucontext_t *context)
{
    static const uint8_t move_to_eax = 0xb8;
    const uint8_t *move =
        (const uint8_t *)context->uc_mcontext.gregs[REG_RIP] - SYSTEM_CALL_INSTRUCTION_BYTES - 5;
    uint32_t number;

    memcpy(&number, move + 1, sizeof number);
    return *move == move_to_eax && number < 512 ? (long)number : -1;
}

/* Has the thread make the call again when the handler returns. */
static inline void context_repeat_call(ucontext_t *context, long number)
{
    context->uc_mcontext.gregs[REG_RAX] = number;
    context->uc_mcontext.gregs[REG_RIP] -= SYSTEM_CALL_INSTRUCTION_BYTES;
}
