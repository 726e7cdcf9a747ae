#include "judge/places.h"

#include "model/intern.h"
#include "symbols/names.h"
#include "symbols/ownership.h"

#include <string.h>

static const struct frame *frame_at(const GPtrArray *stack, unsigned index)
{
    return stack->pdata[index];
}

bool is_made_for_script(const struct evidence *evidence, const struct recording *process,
                        const struct site_record *site)
{
    g_autoptr(GPtrArray) stack = recording_name_site(process, evidence->symbols, site);
    const struct frame *own = stack_user_frame(stack);

    return own && own->python;
}

/* Which of the recorded frames a named one belongs to. */
static unsigned real_index(const struct site_record *site, const struct frame *frame)
{
    unsigned index = 0;

    while (index < site->depth && site->frames[index].offset - 1 != frame->offset)
        index++;
    return index;
}

static GPtrArray *from_frame(GPtrArray *stack, unsigned index)
{
    g_ptr_array_remove_range(stack, 0, index);
    return stack;
}

static bool source_matches(const struct frame *frame, const char *pattern)
{
    return frame->source && g_regex_match_simple(pattern, frame->source, G_REGEX_RAW, 0);
}

/* Machine code does not show what an inlined function returns, but its line does. */
static bool passes_status_on(const struct fired *fault, const struct frame *frame)
{
    if (!frame->returns_status)
        return false;
    if (frame->inlined)
        return source_matches(frame, "\\breturn\\b");
    return real_index(fault->site, frame) < fault->event->passing_frames;
}

GPtrArray *place_that_drops_status(const struct evidence *evidence, const struct fired *fault)
{
    GPtrArray *stack = recording_name_site(fault->process, evidence->symbols, fault->site);
    unsigned index = 0;

    while (index + 1 < stack->len && passes_status_on(fault, frame_at(stack, index)))
        index++;
    return from_frame(stack, index);
}

/* A statement that is nothing but a call of `callee`. */
static bool is_bare_call(const struct frame *caller, const struct frame *callee)
{
    g_autofree char *bare = name_bare(callee->function ? callee->function : "");
    g_autofree char *name =
        g_regex_escape_string(strrchr(bare, ':') ? strrchr(bare, ':') + 1 : bare, -1);
    g_autofree char *pattern = g_strdup_printf(
        "^\\s*(\\(void\\)\\s*)?([\\w:.>-]*[:.>])?%s(<.*>)?\\s*\\(.*([,(]|\\);)\\s*(/[/*].*)?$",
        name);

    return source_matches(caller, pattern);
}

GPtrArray *place_that_drops_result(const struct evidence *evidence, const struct fired *fault)
{
    g_autoptr(GPtrArray) stack =
        recording_name_site(fault->process, evidence->symbols, fault->site);

    for (unsigned index = 1; index < stack->len && frame_at(stack, index - 1)->returns_status;
         index++) {
        const struct frame *callee = frame_at(stack, index - 1), *caller = frame_at(stack, index);
        unsigned real = real_index(fault->site, caller);

        if (callee->inlined
                ? is_bare_call(caller, callee)
                : real < DROP_DEPTH_LIMIT && (fault->event->dropping_frames >> real & 1))
            return from_frame(g_steal_pointer(&stack), index);
    }
    return nullptr;
}

GPtrArray *place_of_exit(const struct evidence *evidence, const struct recording *process)
{
    const struct stack_record *end = recording_stack(process, STACK_AT_EXIT, 0);

    if (!end || !baseline_exits_elsewhere(evidence->baseline, process))
        return nullptr;

    g_autoptr(GPtrArray) stack =
        recording_name_frames(process, evidence->symbols, end->frames, end->depth);

    for (unsigned index = 0; index < stack->len; index++)
        if (!frame_at(stack, index)->foreign && frame_at(stack, index)->file)
            return from_frame(g_steal_pointer(&stack), index);
    return nullptr;
}

const char *foreign_name(const GPtrArray *place)
{
    const struct frame *frame = place && place->len > 0 ? frame_at(place, 0) : nullptr;

    if (!frame || !frame_is_installed(frame))
        return nullptr;

    g_autofree char *where = frame_place(frame);

    return intern(where);
}
