#include "record/endings.h"

#include "intercept/patch.h"
#include "record/file.h"
#include "record/owners.h"
#include "stack/python_stack.h"

#include <errno.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

constexpr int REQUESTED_STACK_LIMIT = 64;

static const int fatal_signals[] = {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
static struct sigaction program_actions[NSIG];
static sigset_t watched;
static struct entry sigaction_entry;

/* std::uncaught_exceptions(), in a program that has a C++ runtime. */
extern int uncaught_exceptions(void) __asm__("_ZSt19uncaught_exceptionsv") __attribute__((weak));

/* The C library's own, which signal() calls too. `sigaction` may be a sanitizer's wrapper. */
extern typeof(sigaction) library_sigaction __asm__("__sigaction");

/* A child of vfork() or clone() has run no fork handler. */
static bool is_recording(void)
{
    return recording && recording->pid == getpid();
}

static bool add_frame(const struct unwound_frame *frame, void *data)
{
    struct stack_record *stack = data;
    struct recorded_frame recorded = recording_frame(frame->address);

    /* What comes before the interrupted instruction is this handler. */
    if (frame->exact && stack->cause != STACK_AT_EXIT && !(stack->frames[0].flags & FRAME_EXACT))
        stack->depth = 0;
    /* The C library's exit() is entered through one of ours. */
    if (stack->cause == STACK_AT_EXIT &&
        code_place_of(frame->address).bias == code_place_of((uintptr_t)add_frame).bias)
        return true;
    recorded.flags = (frame->exact ? FRAME_EXACT : 0) |
                     (unwind_frame_forbids_exceptions(frame) ? FRAME_FORBIDS_EXCEPTIONS : 0);
    stack->frames[stack->depth] = recorded;
    return ++stack->depth < STACK_LIMIT;
}

static void stack_take(struct stack_record *stack, enum stack_cause cause)
{
    if (!stack)
        return;
    stack->cause = cause;
    stack->thread = gettid();
    stack->depth = 0;
    stack->frames[0].flags = 0;
    recording_commit(&stack->record, RECORD_STACK);
    python_stack_unwind(add_frame, stack);
}

static void on_process_exit(int status, void *)
{
    if (!is_recording())
        return;
    recording->exit_status = status & 0xff;
    recording->exited = true;
    stack_take(recording_reserve(sizeof(struct stack_record)), STACK_AT_EXIT);
}

/* A program such as a JVM handles SIGSEGV in normal use, so all signals share one record. */
static void note_fatal_signal(int number)
{
    static struct stack_record *stack;
    static pid_t stack_owner;
    static atomic_flag is_busy = ATOMIC_FLAG_INIT;

    if (atomic_flag_test_and_set(&is_busy))
        return;
    recording->signal = number;
    recording->exceptions_in_flight = uncaught_exceptions ? uncaught_exceptions() : 0;
    recording->has_unflushed_output = __fpending(stdout) > 0;
    if (stack_owner != getpid()) {
        stack = recording_reserve(sizeof *stack);
        stack_owner = getpid();
    }
    stack_take(stack, STACK_AT_SIGNAL);
    atomic_flag_clear(&is_busy);
}

/* From glibc 2.41, sigaction() of SIGABRT blocks every signal, which a forked trial cannot bear. */
static void set_plain_action(int number, sighandler_t handler)
{
    struct {
        sighandler_t handler;
        uint64_t flags, restorer, mask;
    } action = {.handler = handler};

    syscall(SYS_rt_sigaction, number, &action, nullptr, sizeof action.mask);
}

/* Returns whether the program's own action has dealt with the signal. */
static bool pass_on(int number, siginfo_t *info, void *context)
{
    struct sigaction action = program_actions[number];

    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        set_plain_action(number, action.sa_handler);
        raise(number);
        return false;
    }
    if (action.sa_flags & SA_RESETHAND)
        program_actions[number].sa_handler = SIG_DFL;
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
    return true;
}

static void on_fatal_signal(int number, siginfo_t *info, void *context)
{
    int saved_errno = errno;

    if (number == SIGSEGV || number == SIGBUS)
        owners_abandon_search();
    if (is_recording())
        note_fatal_signal(number);
    errno = saved_errno;
    /* abort() goes on to end the process even if a handler returns. */
    if (pass_on(number, info, context) && number != SIGABRT && is_recording())
        recording->signal = 0;
}

static void on_stack_request(int number, siginfo_t *info, void *context)
{
    static atomic_uint requests;
    int saved_errno = errno;

    if (info->si_code != SI_TKILL || info->si_pid == getpid()) {
        pass_on(number, info, context);
        return;
    }
    if (is_recording() && requests++ < REQUESTED_STACK_LIMIT)
        stack_take(recording_reserve(sizeof(struct stack_record)), STACK_ON_REQUEST);
    errno = saved_errno;
    /* The process is about to be killed. Were this to return, the call that it interrupted could
     * fail with EINTR, and the program would move on from where it hung. */
    for (;;)
        pause();
}

static int set_real_action(int number, const struct sigaction *action, struct sigaction *old)
{
    return (sigaction_entry.hook.original && !sigaction_entry.problem
                ? (typeof(sigaction) *)sigaction_entry.hook.original
                : library_sigaction)(number, action, old);
}

/* Puts `handler` in front of the program's own action. */
static void handle(int number, void (*handler)(int, siginfo_t *, void *))
{
    const struct sigaction *own = &program_actions[number];
    struct sigaction action = {
        .sa_sigaction = handler,
        .sa_mask = own->sa_mask,
        .sa_flags = SA_SIGINFO | SA_ONSTACK | (own->sa_flags & (SA_NODEFER | SA_RESTART)),
    };

    set_real_action(number, &action, nullptr);
}

/* A crash handler that the program installs later must not hide a crash either. */
static int on_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    if (hook_thread.depth > 0 || sigismember(&watched, number) != 1)
        return set_real_action(number, action, old);

    struct sigaction earlier = program_actions[number];

    if (action) {
        program_actions[number] = *action;
        handle(number, on_fatal_signal);
    }
    if (old)
        *old = earlier;
    return 0;
}

void endings_watch(void)
{
    on_exit(on_process_exit, nullptr);
    for (size_t index = 0; index < sizeof fatal_signals / sizeof *fatal_signals; index++) {
        library_sigaction(fatal_signals[index], nullptr, &program_actions[fatal_signals[index]]);
        sigaddset(&watched, fatal_signals[index]);
        handle(fatal_signals[index], on_fatal_signal);
    }
    library_sigaction(STACK_REQUEST_SIGNAL, nullptr, &program_actions[STACK_REQUEST_SIGNAL]);
    handle(STACK_REQUEST_SIGNAL, on_stack_request);
    /* If this fails, a later handler's exit status is all that is seen of a crash. */
    (void)patch_divert(&sigaction_entry, (void *)library_sigaction, (void (*)(void))on_sigaction);
}
