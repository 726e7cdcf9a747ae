#include "run/launch.h"

#include "run/machine.h"
#include "run/memory.h"

#include <fenv.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* After this many rounds in which no block ended, the caller gets a turn. */
constexpr int PATIENT_ROUNDS = 256;
constexpr int WORKSPACE_BYTES = 64;

const struct op *launch_stop(const struct op *op, const struct warp *warp, int lane,
                             enum ptx_state state, const char *format, ...)
{
    const struct block *block = warp->block;
    struct ptx_launch *launch = block->launch;
    char *text = launch->why->text;
    char what[150];
    char where[80] = "";
    va_list arguments;

    if (launch->state)
        return STOP;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    if (op->file)
        snprintf(where, sizeof where, " at %.60s:%u", basename(op->file), op->line);
    if (state == PTX_UNSUPPORTED)
        snprintf(text, sizeof launch->why->text, "%s%s", what, where);
    else
        snprintf(text, sizeof launch->why->text,
                 "%s%s, in thread (%hu,%hu,%hu) of block (%u,%hu,%hu)", what, where,
                 (uint16_t)warp->thread[0][lane], (uint16_t)warp->thread[1][lane],
                 (uint16_t)warp->thread[2][lane], block->place[0][0], (uint16_t)block->place[1][0],
                 (uint16_t)block->place[2][0]);
    launch->state = state;
    return STOP;
}

static uint64_t constant_value(const struct ptx_launch *launch, const struct constant *constant)
{
    uint64_t value = 0;

    switch (constant->kind) {
    case CONSTANT_PARAMETER:
        memcpy(&value, launch->parameters.bytes + constant->value, constant->bytes);
        return value;
    case CONSTANT_LAUNCH:
        memcpy(&value, (const char *)&launch->facts + constant->value, sizeof(uint32_t));
        return value;
    case CONSTANT_VARIABLE:
        return launch->device->address_of(launch->device, constant->variable) + constant->value;
    case CONSTANT_DYNAMIC_SHARED:
        return launch->kernel->program->dynamic_shared_start + constant->value;
    default:
        return constant->value;
    }
}

static void fill_constants(struct ptx_launch *launch)
{
    const struct program *program = launch->kernel->program;
    char *row = launch->constants = memory_aligned(program->constant_bytes);

    for (uint32_t index = 0; index < program->constant_count; index++) {
        const struct constant *constant = &program->constants[index];
        uint64_t value = constant_value(launch, constant);

        row_fill(row, constant->bytes, value);
        for (uint32_t lane = 0, own = 1; constant->kind >= CONSTANT_LANE && own; lane++, own <<= 1)
            lane_set(row, constant->bytes, (int)lane,
                     constant->kind == CONSTANT_LANE
                         ? lane
                         : (value & 1 ? own - 1 : 0) | (value & 2 ? own : 0) |
                               (value & 4 ? -own ^ own : 0));
        row += constant->bytes == 8 ? 2 * ROW_BYTES : ROW_BYTES;
    }
}

struct ptx_launch *launch_begin(const struct ptx_kernel *kernel, const struct ptx_shape *shape,
                                const void *parameters, struct ptx_device *device)
{
    const struct symbol *symbol = (const struct symbol *)kernel;
    size_t parameter_bytes = aligned_up(kernel->parameter_bytes, alignof(max_align_t));
    size_t list_bytes = symbol->program->function_count * sizeof(void *);
    struct ptx_launch *launch =
        memory_aligned(sizeof *launch + WORKSPACE_BYTES + parameter_bytes + list_bytes);
    unsigned char *tail = (unsigned char *)(launch + 1);

    symbol->module->holders++;
    launch->kernel = symbol;
    launch->device = device;
    launch->facts.shape = *shape;
    launch->facts.total_shared_bytes =
        symbol->program->dynamic_shared_start - RESERVED_SHARED_BYTES + shape->shared_bytes;
    launch->warp_count = (shape->block[0] * shape->block[1] * shape->block[2] + LANES - 1) / LANES;
    launch->block_count = (uint64_t)shape->grid[0] * shape->grid[1] * shape->grid[2];
    launch->parameters =
        (struct ptx_window){PARAMETER_ADDRESSES, parameter_bytes, tail + WORKSPACE_BYTES};
    launch->spare_frames = (struct frame **)(tail + WORKSPACE_BYTES + parameter_bytes);
    if (kernel->parameter_bytes)
        memcpy(launch->parameters.bytes, parameters, kernel->parameter_bytes);
    /* Cooperative groups keep the grid's barrier there, and find it through two registers. */
    if (shape->is_cooperative) {
        launch->workspace = (struct ptx_window){WORKSPACE_ADDRESS, WORKSPACE_BYTES, tail};
        launch->facts.workspace[0] = WORKSPACE_ADDRESS >> 32;
    }
    fill_constants(launch);
    return launch;
}

/* Gives the block at `place` a turn. Returns whether it has ended, and is off the list. */
static bool take_turn(struct ptx_launch *launch, struct block **place)
{
    struct block *block = *place;

    block_run(block);
    if (block->live)
        return false;
    *place = block->next;
    block->next = launch->idle;
    launch->idle = block;
    launch->running_count--;
    return true;
}

static void admit(struct ptx_launch *launch, struct block **last)
{
    struct block *block = launch->idle ? launch->idle : block_create(launch);

    launch->idle = block->next;
    block->next = nullptr;
    *last = block;
    launch->running_count++;
    block_start(block, launch->next_block++);
}

/* If no running block ends, they may be waiting for blocks that have not started, so twice as many
 * may then run. Returns whether any block ended. */
static bool run_round(struct ptx_launch *launch)
{
    struct block **place = &launch->running;
    uint64_t room = launch->running_count;
    bool has_ended = false;

    while (*place && !launch->state)
        if (take_turn(launch, place))
            has_ended = true;
        else
            place = &(*place)->next;
    room = has_ended ? room : 2 * room + 1;
    while (
        launch->next_block < launch->block_count && !launch->state &&
        launch->running_count < room &&
        (!launch->running_count || launch->running_count < launch->facts.shape.resident_blocks)) {
        admit(launch, place);
        if (take_turn(launch, place))
            has_ended = true;
        else
            place = &(*place)->next;
    }
    return has_ended;
}

enum ptx_state launch_run(struct ptx_launch *launch, struct ptx_device *device, int64_t *budget,
                          struct ptx_error *why)
{
    fenv_t programs_own;

    launch->device = device;
    launch->why = why;
    launch->budget = *budget;
    launch->state = PTX_FINISHED;
    *why = (struct ptx_error){};
    memory_forget_windows(launch);
    fegetenv(&programs_own);
    fesetenv(FE_DFL_ENV);
    for (int rounds = 0;
         !launch->state && (launch->running || launch->next_block < launch->block_count);) {
        rounds = run_round(launch) ? 0 : rounds + 1;
        if (rounds == PATIENT_ROUNDS && !launch->state)
            launch->state = PTX_WAITING;
    }
    fesetenv(&programs_own);
    *budget = launch->budget;
    return launch->state;
}

static void destroy_blocks(struct block *block)
{
    for (struct block *next; block; block = next) {
        next = block->next;
        block_destroy(block);
    }
}

void launch_end(struct ptx_launch *launch)
{
    destroy_blocks(launch->running);
    destroy_blocks(launch->idle);
    module_release(&launch->kernel->module->public);
    arena_free(&launch->arena);
    free(launch->constants);
    free(launch);
}
