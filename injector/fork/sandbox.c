#include "fork/sandbox.h"

#include "fork/channel.h"
#include "fork/files.h"
#include "fork/threads.h"
#include "record/file.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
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
    SYS_futex,
    SYS_exit,
    SYS_rseq,
    SYS_set_robust_list,
    SYS_faccessat2,
    SYS_lseek,
    SYS_getdents64,
    SYS_fsync,
    SYS_fdatasync,
    SYS_dup,
    SYSTEM_CALL_DUP2,
    SYS_dup3,
    SYS_poll,
    SYS_ppoll,
    SYS_pselect6,
    SYS_pause,
    SYS_rt_sigtimedwait,
    SYS_clock_getres,
    SYS_statfs,
    SYS_fstatfs,
    SYS_getcpu,
    SYS_umask,
    SYS_memfd_create,
    SYS_mincore,
};

/* The trial goes by its parent's ids, which the program may have noted. */
static long parent_process, grandparent;

void sandbox_prepare(void)
{
    parent_process = getpid();

    grandparent = getppid();
}

static long signal_self(long process, long thread, long number)
{
    if (process != parent_process || thread != threads_own_id())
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

static bool only_concerns_itself(const struct system_call *call)
{
    long first = call->arguments[0];

    return (call->number == SYS_prctl && (first == PR_SET_NAME || first == PR_GET_NAME)) ||
           ((call->number == SYS_prlimit64 || call->number == SYS_sched_setaffinity) && first == 0);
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
        return threads_own_id();
    case SYS_getppid:
        return grandparent;
    case SYS_kill:
        return signal_self((int)arguments[0], threads_own_id(), arguments[1]);
    case SYS_tgkill:
        return signal_self((int)arguments[0], (int)arguments[1], arguments[2]);
    case SYS_rt_sigaction:
        return set_signal_action(call);
    default:
        if (only_concerns_itself(call))
            return system_call_make(call);
        if (files_answer(call, (pid_t)parent_process, &result))
            return result;
        snprintf(number, sizeof number, "%ld", call->number);
        channel_abandon("system call ", number);
    }
}

/* The kernel ends a process whose system call is trapped while SIGSYS is blocked, so it never is.
 * The handler's return puts the mask into force. */
static long set_signal_mask(const struct system_call *call, ucontext_t *context)
{
    const void *given = (const void *)call->arguments[1];
    void *earlier = (void *)call->arguments[2];
    long how = call->arguments[0];
    uint64_t mask, change = 0;

    memcpy(&mask, &context->uc_sigmask, sizeof mask);
    if (given)
        memcpy(&change, given, sizeof change);
    if (given && how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK)
        return -EINVAL;
    if (earlier)
        memcpy(earlier, &mask, sizeof mask);
    if (given)
        mask = how == SIG_BLOCK ? mask | change : how == SIG_UNBLOCK ? mask & ~change : change;
    memcpy(&context->uc_sigmask, &mask, sizeof mask);
    sigdelset(&context->uc_sigmask, SIGSYS);
    return 0;
}

static void on_system_call(int, siginfo_t *info, void *context)
{
    struct system_call call = system_call_in(context, info->si_syscall);

    context_set_result(context, call.number == SYS_rt_sigprocmask ? set_signal_mask(&call, context)
                                : recording_is_growing            ? system_call_make(&call)
                                                                  : answer(&call));
}

#define LOAD(member, offset)                                                                       \
    BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, member) + (offset))
#define IF_EQUAL(value, skip_if, skip_unless)                                                      \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)(value), skip_if, skip_unless)

#define IF_ANY(bits, skip_if, skip_unless)                                                         \
    BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, bits, skip_if, skip_unless)
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_##action)

/* Lets through the harmless calls, new threads, private mappings, and the calls of
 * system_call_make(). The rest raise SIGSYS. */
static bool install_filter(void)
{
    /* clone3() hides its flags from a filter, and the C library falls back on clone(). */
    const struct sock_filter tail[] = {
        LOAD(instruction_pointer, 0),
        IF_EQUAL((uintptr_t)system_call_exit, 0, 2),
        LOAD(instruction_pointer, 4),
        IF_EQUAL((uintptr_t)system_call_exit >> 32, 10, 0),
        LOAD(nr, 0),
        IF_EQUAL(SYS_clone3, 0, 1),
        RETURN(ERRNO | ENOSYS),
        IF_EQUAL(SYS_clone, 0, 2),
        LOAD(args[0], 0),
        IF_ANY(CLONE_THREAD, 4, 3),
        IF_EQUAL(SYS_mmap, 0, 2),
        LOAD(args[3], 0),
        IF_ANY(MAP_SHARED, 0, 1),
        RETURN(TRAP),
        RETURN(ALLOW),
    };
    constexpr int HEAD = 4;
    constexpr int LISTED = sizeof harmless / sizeof *harmless;
    constexpr int TAIL = sizeof tail / sizeof *tail;
    /* The first load keeps the kernel from working out each call's answer beforehand, which would
     * take longer than most trials spend in the filter. */
    struct sock_filter code[HEAD + LISTED + TAIL] = {
        LOAD(instruction_pointer, 0), LOAD(arch, 0),
        IF_EQUAL(SYSTEM_CALL_ARCH, 0, LISTED + TAIL - 1), LOAD(nr, 0)};

    for (unsigned index = 0; index < LISTED; index++)
        code[HEAD + index] =
            (struct sock_filter)IF_EQUAL(harmless[index], LISTED - index + TAIL - 2, 0);
    memcpy(code + HEAD + LISTED, tail, sizeof tail);
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                 &(struct sock_fprog){HEAD + LISTED + TAIL, code}) == 0;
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
