#include "state/object.h"

#include "state/context.h"
#include "state/monitor.h"

#include <search.h>
#include <stdlib.h>

/* Handles look like pointers, far from anything that Linux maps unasked. */
static const uint64_t FIRST_HANDLE = 0x510000000000;
constexpr int HANDLE_STEP = 16;
constexpr int FIRST_SMALL_HANDLE = 1 << 20;

static void *objects;
static uint64_t issued;

static int compare(const void *left_object, const void *right_object)
{
    const struct object *left = left_object;
    const struct object *right = right_object;

    if (left->handle != right->handle)
        return left->handle < right->handle ? -1 : 1;
    return (int)left->kind - (int)right->kind;
}

static void *insert(uint64_t handle, unsigned kind, size_t size, struct context *context)
{
    struct object *object = heap_zeroed(size);

    *object = (struct object){.handle = handle, .kind = kind, .context = context};
    if (!tsearch(object, &objects, compare))
        monitor_give_up("memory");
    if (context)
        LIST_INSERT_HEAD(&context->objects, object, in_context);
    return object;
}

void *object_create(unsigned kind, size_t size, struct context *context)
{
    return insert(FIRST_HANDLE + HANDLE_STEP * issued++, kind, size, context);
}

void *object_create_as(uint64_t handle, unsigned kind, size_t size, struct context *context)
{
    if (!handle)
        return object_create(kind, size, context);
    object_destroy_handle(handle, kind);
    return insert(handle, kind, size, context);
}

uint64_t object_small_handle(void)
{
    static uint64_t next = FIRST_SMALL_HANDLE;

    return next++;
}

void *object_find(uint64_t handle, unsigned kind)
{
    const struct object key = {.handle = handle, .kind = kind};
    void *const *found = tfind(&key, &objects, compare);

    return found ? *found : nullptr;
}

bool object_was_issued(uint64_t handle)
{
    return handle >= FIRST_HANDLE && handle < FIRST_HANDLE + HANDLE_STEP * issued;
}

void object_destroy(void *object)
{
    struct object *header = object;

    tdelete(header, &objects, compare);
    if (header->context)
        LIST_REMOVE(header, in_context);
    if (header->dispose)
        header->dispose(object);
    free(object);
}

bool object_destroy_handle(uint64_t handle, unsigned kind)
{
    void *object = object_find(handle, kind);

    if (!object)
        return false;
    object_destroy(object);
    return true;
}
