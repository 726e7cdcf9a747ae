#include "model/stack.h"

#include "model/schema.h"

#include <inttypes.h>
#include <string.h>

GPtrArray *stack_new(void)
{
    return g_ptr_array_new_with_free_func(object_free);
}

struct frame *stack_add(GPtrArray *stack, const struct frame *frame)
{
    struct frame *copy = object_add(stack, &frame_schema);

    *copy = *frame;
    return copy;
}

const struct frame *stack_user_frame(const GPtrArray *stack)
{
    if (!stack || stack->len == 0)
        return nullptr;
    for (unsigned i = 0; i < stack->len; i++) {
        const struct frame *frame = stack->pdata[i];

        if (!frame->foreign)
            return frame;
    }
    return stack->pdata[0];
}

const char *path_shortened(const char *path)
{
    static char *here;

    if (!here) {
        g_autofree char *current = g_get_current_dir();

        here = g_strconcat(current, "/", nullptr);
    }
    return g_str_has_prefix(path, here) ? path + strlen(here) : path;
}

char *frame_place(const struct frame *frame)
{
    if (frame && frame->file)
        return g_strdup_printf("%s:%d", path_shortened(frame->file), frame->line);
    if (!frame || !frame->module)
        return g_strdup("(unknown place)");
    if (frame->function)
        return g_strdup_printf("%s(%s+0x%" PRIx64 ")", frame->module, frame->function,
                               frame->function_offset);
    return g_strdup_printf("%s+0x%" PRIx64, frame->module, frame->offset);
}

char *frame_identity(const struct frame *frame)
{
    if (!frame)
        return g_strdup("");
    if (frame->file)
        return g_strdup_printf("%s:%d", frame->file, frame->line);
    return g_strdup_printf("%s+%" PRIx64, frame->module ? frame->module : "", frame->offset);
}

int frame_compare(const struct frame *left, const struct frame *right)
{
    if (!left || !right)
        return !left - !right;
    if (!left->file != !right->file)
        return !left->file - !right->file;

    int order =
        left->file ? g_strcmp0(left->file, right->file) : g_strcmp0(left->module, right->module);

    if (order != 0)
        return order;
    if (left->file)
        return left->line - right->line;
    return (left->offset > right->offset) - (left->offset < right->offset);
}
