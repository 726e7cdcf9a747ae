/* Works out from call stacks whether a function has returned. A frame's level counts from the
 * outside: main(), or a thread's function, is at level 0. Where stacks cannot tell, it has not. */
#include "judge/rules.h"
#include "python_code.h"

struct levels {
    GPtrArray *stack;
    unsigned count;
};

static bool is_in_c_library(const GPtrArray *stack, unsigned index)
{
    const struct frame *frame = stack->pdata[index];

    return frame->module && module_is_c_library(frame->module);
}

static struct levels levels_of(const struct evidence *evidence, const struct recording *process,
                               const struct recorded_frame *frames, size_t depth)
{
    GPtrArray *stack = recording_name_frames(process, evidence->symbols, frames, depth);
    unsigned count = stack->len;
    const struct frame *outermost = count > 0 ? stack->pdata[count - 1] : nullptr;

    if (count > 1 && is_in_c_library(stack, count - 2) &&
        (!outermost->function || g_str_equal(outermost->function, "_start")))
        count--;
    while (count > 0 && is_in_c_library(stack, count - 1))
        count--;
    return (struct levels){stack, count};
}

static void levels_clear(struct levels *levels)
{
    g_ptr_array_unref(levels->stack);
}

#define LEVELS __attribute__((cleanup(levels_clear))) struct levels

static const struct frame *at(const struct levels *levels, unsigned level)
{
    return level < levels->count ? levels->stack->pdata[levels->count - 1 - level] : nullptr;
}

/* The compiler's pieces of a function have names such as "solve.cold" and "f() [clone .cold]". */
static bool is_same_function(const struct frame *left, const struct frame *right)
{
    if (!left || !right || left->module != right->module)
        return false;
    if (!left->function || !right->function)
        return true;

    size_t length = strcspn(left->function, ".[");
    size_t other_length = strcspn(right->function, ".[");

    length -= length > 0 && left->function[length - 1] == ' ';
    other_length -= other_length > 0 && right->function[other_length - 1] == ' ';
    return length == other_length && strncmp(left->function, right->function, length) == 0;
}

static bool is_same_call(const struct levels *left, const struct levels *right, unsigned level)
{
    const struct frame *first = at(left, level), *second = at(right, level);
    const struct frame *callee = at(left, level + 1);

    if (!is_same_function(first, second) || !is_same_function(callee, at(right, level + 1)))
        return false;
    if (callee->inlined)
        return first->line == second->line && first->column == second->column;
    return first->offset == second->offset;
}

/* The deepest level at which both stacks are in one call of one function, or -1. */
static int common_level(const struct levels *left, const struct levels *right)
{
    unsigned level = 0;

    if (!is_same_function(at(left, 0), at(right, 0)))
        return -1;
    while (is_same_call(left, right, level))
        level++;
    return (int)level;
}

/* The level of the real frame that holds the one at `level`, which may be inlined. */
static int real_level(const struct levels *levels, int level)
{
    while (level > 0 && at(levels, level)->inlined)
        level--;
    return level;
}

/* In a later round of a loop, equal stacks are different calls of the functions inside the loop. */
static int loop_level(const struct evidence *evidence, const struct fired *fault)
{
    unsigned frame = fault->event->loop_frame;

    if (frame == 0 || frame > fault->site->depth)
        return 0;
    frame--;

    LEVELS outside = levels_of(evidence, fault->process, fault->site->frames + frame,
                               fault->site->depth - frame);

    return outside.count > 0 ? real_level(&outside, (int)outside.count - 1) : 0;
}

static bool has_python_root(const struct fired *fault)
{
    const struct site_record *site = fault->site;

    return site->depth > 0 &&
           g_str_has_prefix(recording_module(fault->process, &site->frames[site->depth - 1]),
                            PYTHON_MODULE_PREFIX);
}

/* A stack is cut short at the limit of its depth, and by code that has no unwind tables. A whole
 * one ends in the C library's start of a thread, or in that of the program and then _start. */
static bool is_whole(const struct fired *fault)
{
    const struct site_record *site = fault->site;

    return has_python_root(fault) ||
           (site->depth > 2 && site->depth < STACK_LIMIT &&
            module_is_c_library(recording_module(fault->process, &site->frames[site->depth - 2])));
}

static bool has_same_root(const struct fired *fault, const struct recorded_frame *frames,
                          size_t depth)
{
    const struct recorded_frame *root = &fault->site->frames[fault->site->depth - 1];

    return depth > 0 && frames[depth - 1].module == root->module &&
           frames[depth - 1].offset == root->offset;
}

static bool thread_has_ended(const struct fired *fault)
{
    for (unsigned index = 0; index < fault->process->threads->len; index++)
        if (((const struct thread_record *)fault->process->threads->pdata[index])->thread ==
            fault->event->thread)
            return false;
    return true;
}

/* An exception that nobody catches runs no destructor of the objects that own the resources. */
static bool ended_by_exception(const struct recording *process)
{
    const struct stack_record *stack = recording_stack(process, STACK_AT_SIGNAL, 0);

    for (unsigned index = 0; stack && process->header->signal && index < stack->depth; index++)
        if (is_in_cxx_runtime(process, &stack->frames[index]))
            return true;
    return false;
}

static bool has_returned(const struct evidence *evidence, const struct fired *fault,
                         const struct levels *failing, int level)
{
    const struct recording *process = fault->process;
    const struct stack_record *end = recording_stack(process, STACK_AT_EXIT, fault->event->thread);

    if (!end && process->header->signal)
        end = recording_stack(process, STACK_AT_SIGNAL, fault->event->thread);
    if (end && (has_python_root(fault) || has_same_root(fault, end->frames, end->depth))) {
        LEVELS ending = levels_of(evidence, process, end->frames, end->depth);

        /* A compiler merges the calls of exit() in a real frame, whichever function has them. */
        if (common_level(failing, &ending) < real_level(failing, level))
            return true;
    }
    for (unsigned index = 0; index < process->sites->len; index++) {
        const struct site_record *site = process->sites->pdata[index];

        if (site->counts.last_order <= fault->event->order ||
            !has_same_root(fault, site->frames, site->depth) ||
            site->last_thread != fault->event->thread ||
            !baseline_total(evidence->baseline, process, site->id))
            continue;

        LEVELS later = levels_of(evidence, process, site->frames, site->depth);
        int shared = common_level(failing, &later);

        /* A call with nothing in common may be made by exit(), from inside the function. */
        if (shared >= 0 && shared < level)
            return true;
    }
    return thread_has_ended(fault);
}

static bool is_called_by_script(const struct levels *levels)
{
    for (unsigned level = 0; level < levels->count; level++)
        if (at(levels, level)->python)
            return true;
    return false;
}

/* Whether the clean run releases such a resource inside the function at `level`. */
static bool is_released_inside(const struct evidence *evidence, const struct levels *failing,
                               int level, unsigned resource)
{
    const GPtrArray *totals = evidence->baseline->clean->recordings->totals;

    for (unsigned index = 0; index < totals->len; index++) {
        const struct site_total *total = totals->pdata[index];

        if (site_function(total->site)->releases != resource)
            continue;

        LEVELS releasing =
            levels_of(evidence, total->process, total->site->frames, total->site->depth);

        if (common_level(failing, &releasing) >= level)
            return true;
    }
    return false;
}

/* A script's objects are released whenever the collector comes to them, and what outlives one of
 * its calls, which part at one indirect call of a binding, is the script's to release. */
static bool may_belong_to_script(const struct evidence *evidence, const struct levels *failing,
                                 const struct levels *holding, int level, unsigned resource)
{
    return is_called_by_script(failing) &&
           (at(failing, level)->python ||
            at(failing, level)->offset == at(holding, level)->offset ||
            (resource && !is_released_inside(evidence, failing, level, resource)));
}

GPtrArray *place_in_common(const struct evidence *evidence, const struct recording *process,
                           const struct site_record *one, const struct site_record *other)
{
    LEVELS first = levels_of(evidence, process, one->frames, one->depth);
    LEVELS second = levels_of(evidence, process, other->frames, other->depth);
    int level = common_level(&first, &second);

    if (level >= 0)
        g_ptr_array_remove_range(first.stack, 0, first.count - 1 - level);
    return g_ptr_array_ref(first.stack);
}

bool handed_back(const struct evidence *evidence, const struct fired *fault,
                 const struct site_record *acquiring, const char **name)
{
    LEVELS failing = levels_of(evidence, fault->process, fault->site->frames, fault->site->depth);
    LEVELS holding = levels_of(evidence, fault->process, acquiring->frames, acquiring->depth);
    int level = common_level(&failing, &holding);

    *name = nullptr;
    /* A failure that nobody saw was handed to nobody. An acquisition's shows in its output too. */
    if (fault->event->kind == EVENT_FAULT && !fault->function->acquires &&
        (fault->event->detail & (STATUS_DROPPED | STATUS_STORED)))
        return false;
    if (level < 0 || !is_whole(fault) || !has_same_root(fault, acquiring->frames, acquiring->depth))
        return false;
    if (fault->event->call > 1) {
        int loop = loop_level(evidence, fault);

        level = MIN(level, loop);
    }

    const char *function = at(&failing, level)->function;

    if ((level == 0 && (!function || g_str_equal(function, "main"))) ||
        may_belong_to_script(evidence, &failing, &holding, level,
                             site_function(acquiring)->acquires))
        return false;
    *name = function;
    return acquiring->counts.first_order < fault->event->order &&
           !ended_by_exception(fault->process) && has_returned(evidence, fault, &failing, level);
}
