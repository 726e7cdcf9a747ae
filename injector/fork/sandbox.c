#include "fork/sandbox.h"

#include "fork/channel.h"
#include "fork/files.h"
#include "fork/sleepers.h"
#include "record/file.h"
#include "stack/unwind.h"

#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* These concern only the trial itself, or only look. */
static const short harmless[] = {
    SYS_brk,
    SYS_munmap,
    SYS_mprotect,
    SYS_mremap,
    SYS_madvise,
    SYS_close,
    SYS_fstat,
    SYS_newfstatat,
    SYS_statx,
    SYS_faccessat,
    SYS_readlinkat,
    SYSTEM_CALLS_THAT_ONLY_LOOK,
    SYS_getcwd,
    SYS_chdir,
    SYS_rt_sigreturn,
    SYS_rt_sigprocmask,
    SYS_sigaltstack,
    SYS_nanosleep,
    SYS_clock_nanosleep,
    SYS_clock_gettime,
    SYS_gettimeofday,
    SYS_times,
    SYS_getrusage,
    SYS_sched_yield,
    SYS_sched_getaffinity,
    SYS_getrandom,
    SYS_uname,
    SYS_sysinfo,
    SYS_getuid,
    SYS_geteuid,
    SYS_getgid,
    SYS_getegid,
    SYS_exit_group,
    SYS_restart_syscall,
    SYS_sched_get_priority_min,
    SYS_sched_get_priority_max,
};

/* The trial goes by its parent's ids, which the program may have noted. */
static long parent_process, parent_thread, grandparent;

void sandbox_prepare(void)
{
    parent_process = getpid();
    parent_thread = gettid();
    grandparent = getppid();
    files_prepare();
}

static bool find_openblas(const struct unwound_frame *frame, void *is_found)
{
    *(bool *)is_found = strstr(code_place_of(frame->address).path, "openblas") != nullptr;
    return !*(bool *)is_found;
}

/* NumPy loads OpenBLAS, which at exit wakes its idle workers only to see them end. Were it to give
 * them work instead, it would wait for that until the trial's time is up. */
static bool is_in_openblas(void)
{
    bool is_found = false;

    unwind_stack(find_openblas, &is_found);
    return is_found;
}

static long futex(const struct system_call *call)
{
    uint32_t *word = (uint32_t *)call->arguments[0];
    long operation = call->arguments[1] & FUTEX_CMD_MASK;
    bool waits = operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET;

    if (waits &&
        (*word != (uint32_t)call->arguments[2] || (call->arguments[3] && !sleepers_exist())))
        return system_call_make(call);
    if (operation == FUTEX_WAKE && (!sleepers_wait_on((uintptr_t)word) || is_in_openblas()))
        return 0;
    /* A worker's end clears both its id and its hold on the condition that it slept on. */
    if (waits && is_in_openblas())
        return *word = 0;
    channel_abandon("another thread, ", waits ? "to wait for it" : "to wake it");
}

static long signal_self(long process, long thread, long number)
{
    if (process != parent_process || thread != parent_thread)
        channel_abandon("a signal to another thread or process", "");
    return SYSTEM_CALL(SYS_tgkill, SYSTEM_CALL(SYS_getpid, 0), SYSTEM_CALL(SYS_gettid, 0), number);
}

static long set_signal_action(const struct system_call *call)
{
    long number = call->arguments[0];

    /* A trial in which one of these is really raised is abandoned, whatever its handler. */
    if (number == SIGSYS || number == SIGSEGV || number == SIGBUS)
        return SYSTEM_CALL(call->number, number, 0, call->arguments[2], call->arguments[3]);
    return system_call_make(call);
}

static long answer(const struct system_call *call)
{
    const long *arguments = call->arguments;
    char number[24];
    long result;

    switch (call->number) {
    case SYS_getpid:
        return parent_process;
    case SYS_gettid:
        return parent_thread;
    case SYS_getppid:
        return grandparent;
    case SYS_kill:
        return signal_self((int)arguments[0], parent_thread, arguments[1]);
    case SYS_tgkill:
        return signal_self((int)arguments[0], (int)arguments[1], arguments[2]);
    case SYS_rt_sigaction:
        return set_signal_action(call);
    case SYS_futex:
        return futex(call);
    default:
        if (files_answer(call, &result))
            return result;
        snprintf(number, sizeof number, "%ld", call->number);
        channel_abandon("system call ", number);
    }
}

static void on_system_call(int, siginfo_t *info, void *context)
{
    struct system_call call = system_call_in(context, info->si_syscall);

    context_set_result(context, recording_is_growing ? system_call_make(&call) : answer(&call));
}

#define LOAD(member, offset)                                                                       \
    BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, member) + (offset))
#define IF_EQUAL(value, skip_if, skip_unless)                                                      \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)(value), skip_if, skip_unless)

/* Lets the harmless calls through, and those of system_call_make(). The rest raise SIGSYS. */
static bool install_filter(void)
{
    constexpr int HEAD = 7;
    constexpr int LISTED = sizeof harmless / sizeof *harmless;
    struct sock_filter code[HEAD + LISTED + 2] = {
        LOAD(arch, 0),
        IF_EQUAL(SYSTEM_CALL_ARCH, 0, LISTED + 5),
        LOAD(instruction_pointer, 0),
        IF_EQUAL((uintptr_t)system_call_exit, 0, 2),
        LOAD(instruction_pointer, 4),
        IF_EQUAL((uintptr_t)system_call_exit >> 32, LISTED + 2, 0),
        LOAD(nr, 0),
        [HEAD + LISTED] = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };

    for (unsigned index = 0; index < LISTED; index++)
        code[HEAD + index] = (struct sock_filter)IF_EQUAL(harmless[index], LISTED - index, 0);
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                 &(struct sock_fprog){HEAD + LISTED + 2, code}) == 0;
}

void sandbox_enter(void)
{
    struct sigaction action = {.sa_sigaction = on_system_call, .sa_flags = SA_SIGINFO};

    /* A signal that the trial sends itself then arrives where the program sent it from. */
    sigfillset(&action.sa_mask);
    sigaction(SIGSYS, &action, nullptr);
    if (!install_filter())
        channel_abandon("seccomp, which this system lacks", "");
}
