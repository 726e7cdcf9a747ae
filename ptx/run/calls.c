/* Calls and returns. Parameters and results travel through local memory. */
#include "run/builtins.h"
#include "run/handlers.h"
#include "run/memory.h"

#include <inttypes.h>

/* Each call takes at least this much stack, so that endless recursion ends. */
constexpr int CALL_BYTES = 64;

static void copy_slot(const struct warp *warp, uint32_t to, uint32_t from, uint32_t size)
{
    for (uint32_t word = 0; word < (size + 3) / 4; word++)
        FOR_EACH_LANE (lane, warp->active)
            warp->local[to / 4 + word][lane] = warp->local[from / 4 + word][lane];
}

static bool fits(const struct call_site *site, const struct function *callee)
{
    if (site->count != callee->symbol->formal_count ||
        site->result_count != callee->symbol->result_count)
        return false;
    /* A result may be declared narrower than the word that it travels in. */
    for (uint32_t index = 0; index < site->count; index++)
        if (aligned_up(site->slots[index].size, 4) != aligned_up(callee->slots[index].size, 4))
            return false;
    return true;
}

static struct frame *take_frame(struct ptx_launch *launch, const struct function *function)
{
    struct frame *frame = launch->spare_frames[function->index];

    if (frame) {
        launch->spare_frames[function->index] = frame->caller;
        return frame;
    }

    void *bytes = arena_take(&launch->arena, 2 * sizeof *frame + function->frame_bytes);

    return (struct frame *)aligned_up((uintptr_t)bytes, alignof(struct frame));
}

static const struct op *enter(const struct op *op, struct warp *warp, const struct function *callee)
{
    const struct call_site *site = op->data;
    struct frame *caller = warp->frame;
    uint32_t start = caller->local_start + caller->function->local_bytes + CALL_BYTES;

    if (!fits(site, callee))
        return launch_stop(op, warp, first_lane(warp), PTX_BAD_CALL,
                           "calls %.*s with the wrong parameters",
                           SLICE_ARGUMENTS(callee->symbol->name));
    if (!callee->ops)
        return builtin_run(op, warp, callee->symbol->name);
    if (start + callee->local_bytes > MAX_LOCAL_BYTES)
        return launch_stop(op, warp, first_lane(warp), PTX_BAD_ADDRESS, "overflows its stack");

    struct frame *frame = take_frame(warp->block->launch, callee);

    *frame = (struct frame){caller, op, callee, warp->active, caller->depth + 1, start};
    row_fill(frame + 1, sizeof start, start);
    memory_reserve_local(warp, start + callee->local_bytes);
    for (uint32_t index = site->result_count; index < site->count; index++)
        copy_slot(warp, start + callee->slots[index].offset,
                  caller->local_start + site->slots[index].offset, site->slots[index].size);
    warp_enter(warp, frame, warp->active);
    warp->limit = STOP;
    return callee->ops;
}

const struct op *run_call(const struct op *op, struct warp *warp)
{
    const struct symbol *kernel = warp->block->launch->kernel;
    const struct call_site *site = op->data;
    uint32_t others = 0;

    if (site->callee)
        return enter(op, warp, site->callee);

    const uint64_t *pointers = row64(op, warp, 1);
    uint64_t pointer = pointers[first_lane(warp)];
    uint64_t number = (pointer - FUNCTION_ADDRESSES) / FUNCTION_SPACING;
    const struct function *callee =
        number < kernel->module->function_count && number != kernel->number
            ? kernel->program->by_number[number]
            : nullptr;

    if (!callee || pointer != function_address(callee->symbol))
        return launch_stop(op, warp, first_lane(warp), PTX_BAD_CALL,
                           "calls %#" PRIx64 ", which is no function of its module", pointer);
    /* The lanes with other pointers come here again afterwards. */
    FOR_EACH_LANE (lane, warp->active)
        others |= (uint32_t)(pointers[lane] != pointer) << lane;
    if (others) {
        warp_park(warp, (struct group){op, warp->frame, others, GROUP_READY});
        warp->active &= ~others;
        warp->limit = op;
    }
    return enter(op, warp, callee);
}

const struct op *run_return(const struct op *, struct warp *warp)
{
    struct frame *frame = warp->frame;
    const struct call_site *site = frame->call->data;
    struct frame **spare = &warp->block->launch->spare_frames[frame->function->index];

    for (uint32_t index = 0; index < site->result_count; index++)
        copy_slot(warp, frame->caller->local_start + site->slots[index].offset,
                  frame->local_start + frame->function->slots[index].offset,
                  site->slots[index].size);
    warp_park(warp, (struct group){frame->call + 1, frame->caller, warp->active, GROUP_READY});
    frame->lanes &= ~warp->active;
    if (!frame->lanes) {
        frame->caller = *spare;
        *spare = frame;
    }
    return STOP;
}
