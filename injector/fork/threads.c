#include "fork/threads.h"

#include "arch/hook.h"
#include "arch/interrupted_call.h"
#include "arch/system_call.h"
#include "base/process.h"
#include "device/device.h"
#include "fork/channel.h"
#include "fork/kernel.h"
#include "fork_channel.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <unistd.h>

constexpr int MAX_THREADS = 1024;
/* The C library's signal for setuid(), which it lets no thread block. */
constexpr int STOP_SIGNAL = 33;
constexpr int STEP_NS = 200000;
constexpr int ANSWER_STEPS = 10000;
constexpr int TRIES_IN_A_CALL = 25;

enum answer : uint32_t { UNASKED, ASKED, STOPPED, IN_A_CALL };

struct thread {
    pid_t id;
    _Atomic enum answer answer;
    bool is_vendor_s;
    long call;                          /* the system call that it was last seen in, */
    uintptr_t call_stack, call_address; /* and where */

    /* What a new thread needs to take its place. */
    void *jump[5];
    void *pointer, *stack;
    pid_t *id_address;
};

extern typeof(clone) __clone; /* which no sanitizer intercepts */

static struct thread threads[MAX_THREADS];
static unsigned thread_count;
static _Atomic uint32_t stops; /* counts them; threads wait for the next */
static atomic_bool has_disturbed;
static bool has_asked;
static signal_handler *library_handler;
static void (*prepare_revived)(void);
static thread_local struct thread self; /* of the thread that forks */
static thread_local pid_t borrowed_id;

static void wake_all(void *word)
{
    SYSTEM_CALL(SYS_futex, (long)word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

/* The kernel repeats most calls after a handler, but not those that sleep or poll. */
static void hide_interruption(const struct thread *thread, ucontext_t *context)
{
    if (!context_has_interrupted_call(context))
        return;

    long call = thread->call_address == context_address(context) &&
                        thread->call_stack == context_stack(context)
                    ? thread->call
                    : context_guess_call(context);

    if (call < 0)
        has_disturbed = true;
    else
        context_repeat_call(context, call);
}

[[gnu::no_sanitize_address]] static void stay(struct thread *thread, ucontext_t *context)
{
    alignas(16) char stack[1024];
    uint32_t stop = stops;

    thread->stack = stack + sizeof stack;
    thread->pointer = __builtin_thread_pointer();
    SYSTEM_CALL(SYS_prctl, PR_GET_TID_ADDRESS, (long)&thread->id_address);
    if (__builtin_setjmp(thread->jump)) {
        borrowed_id = thread->id;
        sigdelset(&context->uc_sigmask, SIGSYS);
        sigdelset(&context->uc_sigmask, SIGSEGV);
        if (prepare_revived) {
            SYSTEM_CALL(SYS_rt_sigprocmask, SIG_UNBLOCK, (long)&(uint64_t){1UL << (SIGSYS - 1)}, 0,
                        sizeof(uint64_t));
            prepare_revived();
        }
        return;
    }
    thread->answer = STOPPED;
    wake_all(&thread->answer);
    while (stops == stop)
        SYSTEM_CALL(SYS_futex, (long)&stops, FUTEX_WAIT_PRIVATE, stop);
}

static void on_stop(int number, siginfo_t *info, void *context)
{
    if (info->si_code != SI_QUEUE) {
        library_handler(number, info, context);
        return;
    }

    struct thread *thread = &threads[(unsigned)info->si_value.sival_int % MAX_THREADS];

    hide_interruption(thread, context);
    if (thread->answer != ASKED || thread->id != SYSTEM_CALL(SYS_gettid, 0))
        return;
    /* It may hold the injector's locks, or be in the middle of the real driver. */
    if (hook_thread.depth > 0 && !thread->is_vendor_s) {
        thread->answer = IN_A_CALL;
        wake_all(&thread->answer);
    } else {
        stay(thread, context);
    }
}

/* Its line in /proc has the call's number, six arguments, the stack pointer and the address. */
static void look_at(struct thread *thread)
{
    char text[200], *at = text;
    uintptr_t words[9];

    snprintf(text, sizeof text, "/proc/self/task/%d/syscall", thread->id);

    long file = SYSTEM_CALL(SYS_openat, AT_FDCWD, (long)text, O_RDONLY | O_CLOEXEC);
    long length = SYSTEM_CALL(SYS_read, file, (long)text, sizeof text - 1);

    SYSTEM_CALL(SYS_close, file);
    text[length < 0 ? 0 : length] = '\0';
    for (size_t index = 0; index < sizeof words / sizeof *words; index++)
        words[index] = strtoul(at, &at, 0);
    if (words[8] && words[8] != (uintptr_t)system_call_exit && words[0] != SYS_restart_syscall) {
        thread->call = (long)words[0];
        thread->call_stack = words[7];
        thread->call_address = words[8];
    }
}

static bool exists(const struct thread *thread)
{
    return SYSTEM_CALL(SYS_tgkill, getpid(), thread->id, 0) == 0;
}

static struct thread *find(pid_t id)
{
    char mark[PATH_MAX];

    for (unsigned index = 0; index < thread_count; index++)
        if (threads[index].id == id)
            return &threads[index];
    if (thread_count == MAX_THREADS)
        return nullptr;
    snprintf(mark, sizeof mark, VENDOR_THREAD_FORMAT, process_settings.record, id);
    threads[thread_count] = (struct thread){.id = id, .is_vendor_s = access(mark, F_OK) == 0};
    return &threads[thread_count++];
}

static bool ask(int id, int)
{
    struct thread *thread = id == self.id ? &self : find(id);

    if (!thread || thread == &self || thread->answer == STOPPED ||
        (thread->is_vendor_s && !device_is_simulated()))
        return thread != nullptr;

    siginfo_t info = {.si_signo = STOP_SIGNAL, .si_code = SI_QUEUE};

    info.si_value.sival_int = (int)(thread - threads);
    look_at(thread);
    thread->answer = ASKED;
    has_asked = true;
    SYSTEM_CALL(SYS_rt_tgsigqueueinfo, getpid(), id, STOP_SIGNAL, (long)&info);
    return true;
}

/* False if it does not answer, as a main thread that has ended before the others. */
static bool hear(struct thread *thread)
{
    for (int step = 0; thread->answer == ASKED; step++) {
        if (step == ANSWER_STEPS)
            return false;
        if (step > 0 && !exists(thread))
            thread->answer = UNASKED;
        SYSTEM_CALL(SYS_futex, (long)&thread->answer, FUTEX_WAIT_PRIVATE, ASKED,
                    (long)&(struct timespec){.tv_nsec = STEP_NS});
    }
    return true;
}

static void forget_ended_threads(void)
{
    for (unsigned index = thread_count; index-- > 0;)
        if (!exists(&threads[index]))
            threads[index] = threads[--thread_count];
}

const char *threads_stop(void)
{
    self.id = gettid();
    if (prctl(PR_GET_TID_ADDRESS, &self.id_address) != 0 && !__libc_single_threaded)
        return "another thread, which this system cannot copy";
    if (__libc_single_threaded)
        return nullptr;
    if (!library_handler)
        library_handler = kernel_replace_handler(STOP_SIGNAL, on_stop);
    if (!library_handler)
        return "another thread, which cannot be stopped";
    forget_ended_threads();
    /* One may start another before it stops, so the last round must find nobody to ask. */
    for (int tries = 0; tries < TRIES_IN_A_CALL && !has_disturbed; tries++) {
        bool must_wait = false;

        has_asked = false;
        if (!kernel_each_number("/proc/self/task", ask))
            return "too many threads";
        if (!has_asked)
            return nullptr;
        for (unsigned index = 0; index < thread_count && !has_disturbed; index++) {
            has_disturbed |= !hear(&threads[index]);
            must_wait |= threads[index].answer == IN_A_CALL;
        }
        if (must_wait)
            SYSTEM_CALL(SYS_nanosleep, (long)&(struct timespec){.tv_nsec = STEP_NS});
    }
    return has_disturbed ? "another thread, which cannot be stopped"
                         : "another thread, which is in a GPU call";
}

void threads_continue(void)
{
    for (unsigned index = 0; index < thread_count; index++)
        threads[index].answer = UNASKED;
    stops++;
    wake_all(&stops);
}

[[gnu::no_sanitize_address]] static int take_place(void *thread)
{
    __builtin_longjmp(((struct thread *)thread)->jump, 1);
}

void threads_revive(void (*prepare)(void))
{
    constexpr int AS_A_THREAD = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                                CLONE_SYSVSEM | CLONE_SETTLS | CLONE_CHILD_CLEARTID;

    borrowed_id = self.id;
    prepare_revived = prepare;
    /* Whoever joins this thread waits for the kernel to clear that word. */
    SYSTEM_CALL(SYS_set_tid_address, (long)self.id_address);
    for (struct thread *thread = threads; thread < threads + thread_count; thread++)
        if (thread->answer == STOPPED && __clone(take_place, thread->stack, AS_A_THREAD, thread,
                                                 nullptr, thread->pointer, thread->id_address) < 0)
            channel_abandon("more threads than it may have", "");
}

pid_t threads_own_id(void)
{
    return borrowed_id ? borrowed_id : (pid_t)SYSTEM_CALL(SYS_gettid, 0);
}
