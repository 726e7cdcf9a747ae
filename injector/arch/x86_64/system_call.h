/* System calls as a sandbox sees them, and the registers of an interrupted thread. */
#pragma once

#include <linux/audit.h>
#include <stdint.h>
#include <ucontext.h>

#define SYSTEM_CALL_ARCH AUDIT_ARCH_X86_64

constexpr int PAGE_BYTES = 4096;

/* Calls that newer processors have only in their general forms. */
#define SYSTEM_CALLS_THAT_ONLY_LOOK SYS_stat, SYS_lstat, SYS_access, SYS_readlink
#define SYSTEM_CALL_DUP2 SYS_dup2

struct system_call {
    long number;
    long arguments[6];
};

/* Returns the kernel's own result: a negative errno value on failure. */
long system_call_make(const struct system_call *call);

/* The address after the instruction with which that enters the kernel. */
extern const char system_call_exit[];

#define SYSTEM_CALL(number, ...) system_call_make(&(struct system_call){number, {__VA_ARGS__}})

static inline struct system_call system_call_in(const ucontext_t *context, long number)
{
    const greg_t *r = context->uc_mcontext.gregs;

    return (struct system_call){
        number, {r[REG_RDI], r[REG_RSI], r[REG_RDX], r[REG_R10], r[REG_R8], r[REG_R9]}};
}

static inline void context_set_result(ucontext_t *context, long result)
{
    context->uc_mcontext.gregs[REG_RAX] = result;
}

static inline uintptr_t context_address(const ucontext_t *context)
{
    return context->uc_mcontext.gregs[REG_RIP];
}

static inline void context_jump(ucontext_t *context, const void *address)
{
    context->uc_mcontext.gregs[REG_RIP] = (greg_t)address;
}

/* For a thread that has just entered a function. */
static inline void context_return(ucontext_t *context, long result)
{
    context_set_result(context, result);
    context_jump(context, *(const void **)context->uc_mcontext.gregs[REG_RSP]);
    context->uc_mcontext.gregs[REG_RSP] += sizeof(void *);
}
