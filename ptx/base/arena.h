/* Memory that is freed all at once, and the lists and tables that live in it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* All zeros is an empty arena. */
struct arena {
    struct arena_chunk *chunks;
    size_t room;
};

/* Zeroed. Like all that allocates here, it ends the process if the host has no memory left. */
void *arena_take(struct arena *arena, size_t size);
char *arena_text(struct arena *arena, const char *text, size_t length);
void arena_free(struct arena *arena);

/* Returns `items`, moved if need be, with room for one more than `count`. */
void *arena_grow(struct arena *arena, void *items, size_t count, size_t item_size);

/* The place of a new last item of the array `items`. */
#define ARENA_APPEND(arena, items, count)                                                          \
    ((items) = (typeof(items))arena_grow(arena, (void *)(items), count, sizeof(typeof(*(items)))), \
     &(items)[(count)++])

/* Outside any arena: zeroed memory that starts on a cache line, and realloc(). */
void *memory_aligned(size_t size);
void *memory_resize(void *memory, size_t size);

/* Part of a text, which it does not own. */
struct slice {
    const char *start;
    size_t length;
};

/* The arguments for "%.*s". */
#define SLICE_ARGUMENTS(slice) (int)((slice).length < 120 ? (slice).length : 120), (slice).start

struct slice slice_of(const char *text);
bool slice_equals(struct slice left, struct slice right);
bool slice_is(struct slice slice, const char *text);
bool slice_starts(struct slice slice, const char *prefix);

/* Which of the words in "a|b|c" it is, or -1. The list ends at a dot too. */
int slice_among(struct slice slice, const char *words);

/* A map from names to pointers. NULL is the empty one. */
struct table;

void *table_get(struct table *table, struct slice name);

/* Where the value for `name` is, which is NULL at first. The name is borrowed. */
void **table_place(struct table **table, struct slice name, struct arena *arena);

static inline uint64_t aligned_up(uint64_t size, uint64_t multiple)
{
    return (size + multiple - 1) / multiple * multiple;
}
