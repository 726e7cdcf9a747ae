/* Which parts of a storage hold values that nothing computed. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct mark {
    uint64_t start, end;
    const struct cause *cause; /* NULL for a part that holds true values */
};

/* In order, and apart. All zeros is a list with no marks. */
struct marks {
    struct mark *items;
    size_t count;
};

/* The mark that holds `offset`, or else the gap that does, which may end at UINT64_MAX. */
struct mark marks_find(const struct marks *marks, uint64_t offset);

/* Gives the range that cause, or none. */
void marks_set(struct marks *marks, struct mark mark);
