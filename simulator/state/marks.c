#include "state/marks.h"

#include "state/monitor.h"

#include <stdlib.h>
#include <string.h>

static size_t first_ending_after(const struct marks *marks, uint64_t offset)
{
    size_t low = 0;

    for (size_t high = marks->count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (marks->items[middle].end > offset)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

struct mark marks_find(const struct marks *marks, uint64_t offset)
{
    size_t index = first_ending_after(marks, offset);
    bool is_last = index == marks->count;

    if (!is_last && marks->items[index].start <= offset)
        return marks->items[index];
    return (struct mark){index ? marks->items[index - 1].end : 0,
                         is_last ? UINT64_MAX : marks->items[index].start, nullptr};
}

void marks_set(struct marks *marks, struct mark mark)
{
    size_t first = first_ending_after(marks, mark.start);
    size_t past = first;
    struct mark fresh[3];
    size_t count = 0;

    while (past < marks->count && marks->items[past].start < mark.end)
        past++;
    if (mark.start >= mark.end || (past == first && !mark.cause))
        return;
    if (past > first && marks->items[first].start < mark.start)
        fresh[count++] =
            (struct mark){marks->items[first].start, mark.start, marks->items[first].cause};
    if (mark.cause)
        fresh[count++] = mark;
    if (past > first && marks->items[past - 1].end > mark.end)
        fresh[count++] =
            (struct mark){mark.end, marks->items[past - 1].end, marks->items[past - 1].cause};

    size_t later = marks->count - past;

    marks->count = first + count + later;
    if (count > past - first)
        marks->items = heap_resize(marks->items, marks->count * sizeof mark);
    memmove(marks->items + first + count, marks->items + past, later * sizeof mark);
    memcpy(marks->items + first, fresh, count * sizeof mark);
    if (!marks->count) {
        free(marks->items);
        marks->items = nullptr;
    }
}
