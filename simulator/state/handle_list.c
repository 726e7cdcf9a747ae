#include "state/handle_list.h"

#include "state/monitor.h"

#include <stdlib.h>
#include <string.h>

void handle_list_append(struct handle_list *list, uint64_t handle)
{
    bool may_be_full = (list->count & (list->count - 1)) == 0;

    if (may_be_full)
        list->items = heap_resize(list->items, (list->count ? 2 * list->count : 1) * sizeof handle);
    list->items[list->count++] = handle;
}

static size_t position(const struct handle_list *list, uint64_t handle)
{
    size_t index = 0;

    while (index < list->count && list->items[index] != handle)
        index++;
    return index;
}

bool handle_list_contains(const struct handle_list *list, uint64_t handle)
{
    return position(list, handle) < list->count;
}

void handle_list_merge(struct handle_list *list, const uint64_t *handles, size_t count)
{
    for (size_t index = 0; index < count; index++)
        if (!handle_list_contains(list, handles[index]))
            handle_list_append(list, handles[index]);
}

bool handle_list_remove(struct handle_list *list, uint64_t handle)
{
    size_t index = position(list, handle);

    if (index == list->count)
        return false;
    list->count--;
    memmove(&list->items[index], &list->items[index + 1], (list->count - index) * sizeof handle);
    return true;
}

void handle_list_clear(struct handle_list *list)
{
    free(list->items);
    *list = (struct handle_list){};
}
