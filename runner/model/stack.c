#include "model/stack.h"

#include "model/intern.h"
#include "model/names.h"
#include "model/schema.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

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

/* `folder` ends with a slash. */
static const char *path_from(const char *folder, const char *path)
{
    g_autoptr(GString) relative = g_string_new(nullptr);
    size_t shared = 0;

    for (size_t at = 0; folder[at] && folder[at] == path[at]; at++)
        if (folder[at] == '/')
            shared = at + 1;
    for (const char *at = folder + shared; *at; at++)
        if (*at == '/')
            g_string_append(relative, "../");
    g_string_append(relative, path + shared);
    return relative->len < strlen(path) ? intern(relative->str) : path;
}

const char *path_shortened(const char *path)
{
    static char *as_typed, *real;

    if (!as_typed) {
        g_autofree char *current = g_get_current_dir();
        g_autofree char *real_current = getcwd(nullptr, 0);

        as_typed = g_build_filename(current, "/", nullptr);
        real = g_build_filename(real_current ? real_current : current, "/", nullptr);
    }
    /* ".." leads out of the real folder, and not back through a link. */
    return g_str_has_prefix(path, as_typed) ? path + strlen(as_typed) : path_from(real, path);
}

char *frame_place(const struct frame *frame)
{
    if (frame && frame->file)
        return g_strdup_printf("%s:%d", path_shortened(frame->file), frame->line);
    if (!frame || !frame->module)
        return g_strdup("(unknown place)");
    if (frame->function)
        return g_strdup_printf("%s(%s+0x%" PRIx64 ")", frame->module, name_brief(frame->function),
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
