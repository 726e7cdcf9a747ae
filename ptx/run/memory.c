#include "run/memory.h"

#include "run/handlers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool is_in(uint64_t address, uint64_t space)
{
    return address >> 32 == space >> 32;
}

static void *refuse(struct access access, enum ptx_state state, uint64_t address, uint64_t size,
                    bool writes)
{
    bool is_shared = is_in(address, SHARED_ADDRESSES);
    bool is_local = is_in(address, LOCAL_ADDRESSES);

    launch_stop(access.op, access.warp, access.lane, state,
                "%s %" PRIu64 " bytes at the %s %saddress 0x%" PRIx64, writes ? "writes" : "reads",
                size, state == PTX_MISALIGNED ? "misaligned" : "bad",
                is_shared  ? "shared "
                : is_local ? "local "
                           : "",
                is_shared || is_local ? (uint32_t)address : address);
    return nullptr;
}

static enum ptx_state find_window(const struct block *block, uint64_t address, uint64_t size,
                                  enum ptx_use use, struct ptx_window *window)
{
    const struct ptx_launch *launch = block->launch;
    const struct ptx_window *own[] = {&block->shared, &launch->workspace, &launch->parameters};

    for (size_t index = 0; index < sizeof own / sizeof *own - (use != PTX_READ); index++)
        if (window_holds(own[index], address, size)) {
            *window = *own[index];
            return PTX_FINISHED;
        }
    return launch->device->find(launch->device, address, size, use, window);
}

bool memory_open_window(const struct op *op, const struct warp *warp, uint64_t address,
                        uint64_t size, enum ptx_use use)
{
    struct ptx_window window;

    if (is_in(address, LOCAL_ADDRESSES) || find_window(warp->block, address, size, use, &window) ||
        !window_holds(&window, address, size))
        return false;
    warp->block->windows[use][op->window] = window;
    return true;
}

unsigned char *memory_locate_anew(struct access access, uint64_t address, uint64_t size,
                                  enum ptx_use use)
{
    bool writes = use != PTX_READ;
    struct block *block = access.warp->block;
    struct ptx_window window;

    if (address % size)
        return refuse(access, PTX_MISALIGNED, address, size, writes);

    enum ptx_state state = find_window(block, address, size, use, &window);

    if (state || !window_holds(&window, address, size))
        return refuse(access, state ? state : PTX_BAD_ADDRESS, address, size, writes);
    block->windows[use][access.op->window] = window;
    return window.bytes + (address - window.start);
}

static bool copy_local(struct access access, uint64_t address, unsigned char *value, unsigned size,
                       bool writes)
{
    uint32_t offset = (uint32_t)address;

    if (offset % size || (uint64_t)offset + size > access.warp->local_bytes)
        return refuse(access, offset % size ? PTX_MISALIGNED : PTX_BAD_ADDRESS, address, size,
                      writes);
    for (unsigned done = 0; done < size; done += 4) {
        unsigned char *bytes = memory_local(access.warp, access.lane, offset + done);

        memcpy(writes ? bytes : value + done, writes ? value + done : bytes, size < 4 ? size : 4);
    }
    return true;
}

bool memory_copy(struct access access, uint64_t address, void *value, unsigned size, bool writes)
{
    if (is_in(address, LOCAL_ADDRESSES))
        return copy_local(access, address, value, size, writes);

    unsigned char *bytes = memory_locate(access, address, size, writes ? PTX_WRITE : PTX_READ);

    if (bytes)
        memcpy(writes ? bytes : value, writes ? value : bytes, size);
    return bytes != nullptr;
}

bool memory_move_values(struct access access, uint64_t address)
{
    const struct op *op = access.op;
    unsigned width = type_bytes(op->type);
    unsigned char bytes[4 * sizeof(uint64_t)];

    for (int index = 0; !op->outputs && index < op->count; index++)
        memcpy(bytes + index * width,
               &(uint64_t){lane_get(row_at(op, access.warp, index), width, access.lane)}, width);
    if (!memory_copy(access, address, bytes, width * op->count, !op->outputs))
        return false;
    for (int index = 0; op->outputs && index < op->count; index++) {
        uint64_t value = 0;

        memcpy(&value, bytes + index * width, width);
        lane_set(row_at(op, access.warp, index), width, access.lane, value);
    }
    return true;
}

static bool are_all_local(const struct op *op, struct warp *warp)
{
    FOR_EACH_LANE (lane, warp->active) {
        uint64_t address = memory_address((struct access){op, warp, (int)lane});

        if (!is_in(address, LOCAL_ADDRESSES))
            return false;
        warp->scratch[0][lane] = (uint32_t)address;
    }
    return true;
}

const struct op *memory_access_slowly(const struct op *op, struct warp *warp)
{
    unsigned width = type_bytes(op->type);
    bool writes = !op->outputs;

    /* Code built for debugging reaches its local variables through generic addresses. */
    if (!space_start(op->space) && are_all_local(op, warp)) {
        struct op local = *op;

        local.space = SPACE_LOCAL;
        local.offset = 0;
        local.operands[ADDRESS] = offsetof(struct warp, scratch) + BASE_WARP;
        local.run = row_handler(ACCESS_ROW(ADDRESSING_LOCAL, writes, width, op->count));
        return local.run(&local, warp) == STOP ? STOP : op + 1;
    }
    FOR_EACH_LANE (lane, warp->active) {
        struct access access = {op, warp, (int)lane};

        if (!memory_move_values(access, memory_address(access)))
            return STOP;
    }
    return warp_charge(op, warp, LANES);
}

const struct op *run_copy(const struct op *op, struct warp *warp)
{
    constexpr uint32_t LARGEST_PIECE = 16;

    FOR_EACH_LANE (lane, warp->active) {
        struct access access = {op, warp, (int)lane};
        uint32_t size = row32(op, warp, 2)[lane];
        uint32_t given = row32(op, warp, 3)[lane];
        uint32_t step = size % LARGEST_PIECE ? 4 : LARGEST_PIECE;

        for (uint32_t done = 0; done < size; done += step) {
            uint64_t from = row64(op, warp, 1)[lane] + done;
            unsigned char bytes[LARGEST_PIECE] = {};
            uint32_t piece = given >= done + step ? step : 1;

            for (uint32_t part = 0; part < step && done + part < given; part += piece)
                if (!memory_copy(access, from + part, bytes + part, piece, false))
                    return STOP;
            if (!memory_copy(access, row64(op, warp, 0)[lane] + done, bytes, step, true))
                return STOP;
        }
    }
    return warp_charge(op, warp, row32(op, warp, 2)[first_lane(warp)] * 4LL);
}

void memory_reserve_local(struct warp *warp, uint32_t bytes)
{
    if (bytes <= warp->local_bytes)
        return;
    bytes = bytes < 2 * warp->local_bytes ? 2 * warp->local_bytes : bytes;

    void *larger = memory_aligned((size_t)bytes * LANES);

    if (warp->local)
        memcpy(larger, warp->local, (size_t)warp->local_bytes * LANES);
    free(warp->local);
    warp->local = larger;
    warp->local_bytes = bytes;
}

void memory_forget_windows(const struct ptx_launch *launch)
{
    for (struct block *block = launch->running; block; block = block->next)
        memset(block->windows, 0, sizeof block->windows);
    for (struct block *block = launch->idle; block; block = block->next)
        memset(block->windows, 0, sizeof block->windows);
}
