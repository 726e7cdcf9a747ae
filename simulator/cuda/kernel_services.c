#include "cuda/kernel_services.h"

#include "cuda/textures.h"
#include "state/monitor.h"

#include <stdio.h>
#include <stdlib.h>

/* A kernel that writes into marked memory more patchily than this is given up. */
constexpr int MAX_MARKS = 4096;
constexpr int HEAP_ALIGNMENT = 16;

static struct output {
    char *text;
    size_t size, room;
} outputs[2];

static bool may_use(const struct context *context, const struct block *block, enum ptx_use use)
{
    if (block->kind == MEMORY_MAPPED)
        return block->is_accessible;
    if (block->of_graph && !block->storage->charged_bytes)
        return false;
    /* Which devices may use a pool is not kept. */
    return (use == PTX_READ || !block->storage || !block->storage->is_constant) &&
           (!block->storage || block->owner || block->device == context->device ||
            context->peers >> block->device & 1);
}

static enum ptx_state find(struct ptx_device *device, uint64_t address, uint64_t size,
                           enum ptx_use use, struct ptx_window *window)
{
    struct kernel_view *view = (struct kernel_view *)device;
    const struct block *block = block_find_padded(address);

    if (!block || !may_use(view->view.context, block, use))
        return PTX_BAD_ADDRESS;

    uint64_t offset = address - block->address;
    struct mark part = {.end = block_padded_size(block)};

    if (block->storage && block->storage->marks.count) {
        struct marks *marks = &block->storage->marks;

        if (use == PTX_WRITE && marks->count < MAX_MARKS)
            storage_mark(block->storage, (struct mark){offset, offset + size, nullptr});
        part = marks_find(marks, offset);
        view->missing = part.cause || part.end >= offset + size ? part.cause
                                                                : marks_find(marks, part.end).cause;
        if (view->missing)
            return PTX_REFUSED;
    }
    *window = (struct ptx_window){block->address + part.start,
                                  least(part.end, block_padded_size(block)) - part.start,
                                  block_contents(block) + part.start};
    return PTX_FINISHED;
}

static uint64_t allocate(struct ptx_device *device, uint64_t size)
{
    struct context *context = ((struct module_view *)device)->context;
    uint64_t limit = context->limits[VALUE_cudaLimitMallocHeapSize];

    if (size > limit)
        return 0;
    size = rounded_up(size + !size, HEAP_ALIGNMENT);
    if (size + context->heap_bytes > limit)
        return 0;

    struct block *block = block_reserve(size, STORAGE_ALIGNMENT, MEMORY_DEVICE, context);

    if (!block)
        return 0;
    block->storage = storage_create(context->device, size);
    block->is_held = block->of_heap = true;
    context->heap_bytes += size;
    return block->address;
}

static bool release(struct ptx_device *, uint64_t address)
{
    struct block *block = block_at(address);

    if (!block || !block->of_heap)
        return false;
    block->context->heap_bytes -= block->size;
    block_destroy(block);
    return true;
}

static enum ptx_state describe_texture(struct ptx_device *, uint64_t handle,
                                       struct ptx_texture *texture)
{
    return texture_describe(handle, texture);
}

static void print(struct ptx_device *device, bool is_error, const char *text, size_t size)
{
    const struct context *context = ((struct module_view *)device)->context;
    struct output *output = &outputs[is_error];

    if (output->size > context->limits[VALUE_cudaLimitPrintfFifoSize])
        kernel_output_flush();
    if (output->size + size >= output->room) {
        output->room = 2 * (output->size + size) + 1;
        output->text = heap_resize(output->text, output->room);
    }
    memcpy(output->text + output->size, text, size);
    output->size += size;
}

void kernel_output_flush(void)
{
    for (int is_error = 0; is_error < 2; is_error++) {
        struct output *output = &outputs[is_error];

        if (output->size)
            fwrite(output->text, 1, output->size, is_error ? stderr : stdout);
        output->size = 0;
    }
}

struct kernel_view kernel_view(struct gpu_module *module, struct context *context)
{
    return (struct kernel_view){
        .view = {
            {find, variable_address, allocate, release, describe_texture, print}, module, context}};
}
