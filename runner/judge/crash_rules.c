/* Runs that hung, crashed, or were ended by the C++ runtime. */
#include "judge/places.h"
#include "judge/rules.h"
#include "symbols/names.h"

static GPtrArray *name_stack(const struct evidence *evidence, const struct recording *process,
                             const struct stack_record *stack)
{
    return recording_name_frames(process, evidence->symbols, stack->frames, stack->depth);
}

const struct thread_record *waiting_thread(const struct evidence *evidence,
                                           const struct recording *process)
{
    const struct thread_record *best = nullptr;
    int best_score = -1;

    for (unsigned index = 0; index < process->threads->len; index++) {
        const struct thread_record *thread = process->threads->pdata[index];
        bool was_faulted = thread->thread == evidence->lead->event->thread;
        int score =
            4 * !!thread->in_call + 2 * (thread->thread != process->header->pid) + was_faulted;

        if (score > best_score) {
            best = thread;
            best_score = score;
        }
    }
    return best;
}

/* Of the processes that were still there: one inside a GPU call, or else the faulted one. */
static const struct recording *hung_process(const struct evidence *evidence)
{
    const GPtrArray *processes = evidence->outcome->recordings->processes;
    const struct recording *best = nullptr;

    for (unsigned index = 0; index < processes->len; index++) {
        const struct recording *process = processes->pdata[index];
        const struct thread_record *thread = waiting_thread(evidence, process);

        if (!recording_stack(process, STACK_ON_REQUEST, 0))
            continue;
        if (thread && thread->in_call)
            return process;
        if (!best || process == evidence->lead->process)
            best = process;
    }
    return best ? best : evidence->lead->process;
}

bool rule_out_of_time(struct evidence *evidence)
{
    return evidence->outcome->hang && decide(evidence, VERDICT_INCONCLUSIVE,
                                             "it was still running after %.0f s with no GPU work, "
                                             "and may only be slow; --timeout gives it longer",
                                             evidence->outcome->quiet_s);
}

bool rule_endless_wait(struct evidence *evidence)
{
    if (!evidence->outcome->hang || evidence->outcome->ran_out_of_time)
        return false;
    const struct recording *process = hung_process(evidence);
    const struct thread_record *thread = waiting_thread(evidence, process);
    const struct site_record *site = thread ? recording_site(process, thread->site) : nullptr;
    const struct stack_record *stack =
        recording_stack(process, STACK_ON_REQUEST, thread ? thread->thread : 0);
    enum hang hang = evidence->outcome->hang;
    bool is_at_site = site && (hang == HANG_REPEATS || thread->in_call);
    const char *call = is_at_site ? function_name(site_function(site)) : "";
    g_autofree char *who = evidence->outcome->recordings->has_ranks
                               ? g_strdup_printf("rank %d", process->header->rank)
                               : g_strdup("the program");
    g_autofree char *how = hang == HANG_REPEATS ? g_strdup_printf("spins, calling %s", call)
                           : is_at_site         ? g_strdup_printf("is blocked in %s", call)
                           : hang == HANG_BUSY  ? g_strdup("spins")
                                                : g_strdup("is blocked");
    struct finding *finding =
        accuse(evidence, nullptr, FINDING_HUNG, "%s %s, and makes no progress", who, how);

    decide(evidence, VERDICT_HUNG, "no progress for %.0f s", evidence->outcome->quiet_s);
    if (is_at_site)
        point_at(evidence, finding, process, site,
                 hang == HANG_REPEATS ? "repeats this call" : "blocked here", true);
    else if (stack)
        finding_add_location(finding, name_stack(evidence, process, stack),
                             hang == HANG_BUSY ? "spins here" : "blocked here")
            ->is_cause = hang == HANG_BLOCKED;
    return true;
}

static bool is_crash_signal(int signal)
{
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL;
}

/* On a package's own thread, or as the interpreter shuts down. */
static bool crashed_beside_script(const struct evidence *evidence, const struct recording *process,
                                  const struct stack_record *stack)
{
    g_autoptr(GPtrArray) named = name_stack(evidence, process, stack);
    const struct frame *own = stack_user_frame(named);

    return own && own->foreign &&
           is_made_for_script(evidence, evidence->lead->process, evidence->lead->site);
}

/* A status that nobody read is the cause of what follows. One that was read leaves the crash. */
static bool report_crash(struct evidence *evidence, const struct recording *process,
                         const char *what)
{
    const struct stack_record *stack = recording_stack(process, STACK_AT_SIGNAL, 0);
    const char *excuse = stack && crashed_beside_script(evidence, process, stack)
                             ? "it happened in a Python package, outside any call from your code"
                             : nullptr;
    struct finding *finding = accuse(evidence, excuse, FINDING_CRASHED, "%s", what);

    if (stack) {
        struct location *location =
            finding_add_location(finding, name_stack(evidence, process, stack), "crashed here");
        const struct frame *own = stack_user_frame(location->stack);

        location->is_cause = !evidence->lead->is_unread && own && !own->foreign;
    }
    return decide(evidence, VERDICT_CRASHED, "%s", what);
}

/* The C library aborts by itself, when its heap or a stack is corrupted, inside a function that the
 * program called for another purpose. */
static bool was_aborted_by_c_library(const struct evidence *evidence,
                                     const struct recording *process)
{
    const struct stack_record *stack = recording_stack(process, STACK_AT_SIGNAL, 0);
    unsigned count = 0;
    bool has_abort = false;

    while (stack && count < stack->depth &&
           module_is_c_library(recording_module(process, &stack->frames[count]))) {
        g_autoptr(GPtrArray) named =
            recording_name_frames(process, evidence->symbols, &stack->frames[count++], 1);
        const char *name = named->len > 0
                               ? ((const struct frame *)named->pdata[named->len - 1])->function
                               : nullptr;

        if (name && strstr(name, "__assert"))
            return false;
        if (name && g_str_has_suffix(name, "abort"))
            has_abort = count < stack->depth &&
                        module_is_c_library(recording_module(process, &stack->frames[count]));
    }
    return has_abort;
}

static bool is_named(const struct frame *frame, const char *name)
{
    return frame->function && g_str_has_prefix(frame->function, name);
}

/* Returns the index of the frame that let no exception through, or -1 if that is not why the
 * process aborted. An exception that nobody catches has __cxa_throw right under std::terminate.
 * One that meets such a frame gets there through the personality routine, or a landing pad. */
static int forbidding_frame(const struct evidence *evidence, const struct recording *process,
                            const struct stack_record *stack)
{
    int first_beyond = -1;
    bool is_by_personality = false;

    for (unsigned index = 0; index < stack->depth; index++) {
        g_autoptr(GPtrArray) named =
            recording_name_frames(process, evidence->symbols, &stack->frames[index], 1);
        const struct frame *frame = named->len > 0 ? named->pdata[named->len - 1] : nullptr;

        if (!frame)
            continue;
        if (is_by_personality && (stack->frames[index].flags & FRAME_FORBIDS_EXCEPTIONS) &&
            !is_in_cxx_runtime(process, &stack->frames[index]))
            return (int)index;
        is_by_personality |= is_named(frame, "__gxx_personality");
        if (is_by_personality ? is_named(frame, "_Unwind_") || is_named(frame, "__cxa_throw")
                              : is_named(frame, "__clang_call_terminate") ||
                                    is_named(frame, "__cxa_call_terminate") ||
                                    (is_named(frame, "std::terminate") &&
                                     process->header->exceptions_in_flight > 0))
            first_beyond = (int)index + 1;
    }
    return first_beyond < (int)stack->depth ? first_beyond : -1;
}

/* Debug information does not say which of the functions inlined at one address is noexcept. */
static const struct frame *likeliest_noexcept(GPtrArray *stack)
{
    const struct frame *best = nullptr;

    for (unsigned index = 0; index < stack->len; index++) {
        const struct frame *frame = stack->pdata[index];

        if (frame->function && strstr(frame->function, "::~"))
            return frame;
        if (!best || (best->foreign && frame->foreign) ||
            (frame->function && !g_str_equal(frame->function, "main") &&
             strstr(frame->function, "::") && !frame->foreign))
            best = frame;
        if (!frame->inlined)
            break;
    }
    return best;
}

/* The call whose failure the exception is most likely about. */
static GPtrArray *last_failure(const struct evidence *evidence, const struct recording *process)
{
    for (unsigned index = process->events->len; index-- > 0;) {
        const struct event_record *event = process->events->pdata[index];

        if (event->kind == EVENT_FAULT || event->kind == EVENT_FAILURE)
            return recording_name_site(process, evidence->symbols,
                                       recording_site(process, event->site));
    }
    return stack_new();
}

static bool report_termination(struct evidence *evidence, const struct recording *process)
{
    const struct stack_record *stack = recording_stack(process, STACK_AT_SIGNAL, 0);
    int index = stack ? forbidding_frame(evidence, process, stack) : -1;

    if (index < 0)
        return false;

    GPtrArray *named = recording_name_frames(process, evidence->symbols, stack->frames + index,
                                             stack->depth - index);
    const struct frame *frame = likeliest_noexcept(named);
    const char *name = name_short(frame ? frame->function : nullptr, "an unnamed function");
    bool is_alone = frame && frame->file && !((const struct frame *)named->pdata[0])->inlined;
    while (frame && named->pdata[0] != frame)
        g_ptr_array_remove_index(named, 0);

    /* The user's own deleter must not throw, though the function that forbids it is a library's. */
    g_autoptr(GPtrArray) thrower = last_failure(evidence, process);
    bool is_own_throw = foreign_name(named) && thrower->len > 0 && !foreign_name(thrower);
    struct finding *finding =
        accuse(evidence, is_own_throw ? nullptr : excuse_if_foreign(named), FINDING_TERMINATED,
               "an exception reached %s, which %s, so std::terminate ended the program", name,
               strstr(name, "::~") ? "is a destructor"
               : is_alone          ? "is noexcept"
                                   : "is noexcept or has such code inlined");
    finding_add_location(finding, named, "no exception may leave this frame")->is_cause =
        !is_own_throw;
    if (is_own_throw)
        finding_add_location(finding, g_steal_pointer(&thrower),
                             "the failure of this call is thrown")
            ->is_cause = true;
    decide(evidence, VERDICT_TERMINATED, "std::terminate was called");
    return true;
}

static bool clean_run_had_signal(const struct baseline *baseline, int signal)
{
    const GPtrArray *processes = baseline->clean->recordings->processes;

    for (unsigned index = 0; index < processes->len; index++)
        if (((const struct recording *)processes->pdata[index])->header->signal == signal)
            return true;
    return baseline->clean->signal == signal;
}

/* Dying as the clean run does is not the fault's doing: after all its work, or in a child that is
 * meant to die, as that of a death test is. */
static bool is_unusual(const struct evidence *evidence, int signal)
{
    bool is_in_child = evidence->outcome->signal == 0 && evidence->baseline->clean->signal == 0 &&
                       outcomes_end_alike(evidence->outcome, evidence->baseline->clean);

    return signal && (!clean_run_had_signal(evidence->baseline, signal) ||
                      !(evidence->work.is_same || is_in_child));
}

bool rule_sanitizer_error(struct evidence *evidence)
{
    return evidence->sanitizer == SANITIZER_ERROR &&
           report_crash(evidence, evidence->lead->process, "a sanitizer reported an error");
}

static bool report_signal(struct evidence *evidence, const struct recording *process, int signal)
{
    g_autofree char *ending = ending_text(0, signal);
    g_autofree char *what = g_strconcat("the program ", ending, nullptr);

    return is_crash_signal(signal) && is_unusual(evidence, signal) &&
           report_crash(evidence, process, what);
}

bool rule_crash(struct evidence *evidence)
{
    const GPtrArray *processes = evidence->outcome->recordings->processes;

    for (unsigned index = 0; index < processes->len; index++) {
        const struct recording *process = processes->pdata[index];
        int signal = process->header->signal;

        if (signal == SIGABRT && is_unusual(evidence, signal) &&
            was_aborted_by_c_library(evidence, process))
            return report_crash(evidence, process, "the C library found its memory corrupted");
        if (report_signal(evidence, process, signal))
            return true;
    }
    return report_signal(evidence, evidence->lead->process, evidence->outcome->signal);
}

bool rule_terminate(struct evidence *evidence)
{
    const GPtrArray *processes = evidence->outcome->recordings->processes;

    for (unsigned index = 0; index < processes->len; index++) {
        const struct recording *process = processes->pdata[index];

        if (is_unusual(evidence, process->header->signal) && report_termination(evidence, process))
            return true;
    }
    return false;
}
