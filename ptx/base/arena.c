#include "base/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

constexpr size_t CHUNK_BYTES = 32 << 10;
constexpr size_t CACHE_LINE = 64;
constexpr int OWN_FAILURE = 125;

struct arena_chunk {
    struct arena_chunk *next;
    alignas(max_align_t) char bytes[];
};

/* A trie on the bits of the name's hash. */
struct table {
    struct table *children[4];
    struct slice name;
    void *value;
};

static void *checked(void *memory)
{
    if (memory)
        return memory;
    dprintf(STDERR_FILENO, "gpufault: the simulated device cannot get memory from the host\n");
    _exit(OWN_FAILURE);
}

void *memory_aligned(size_t size)
{
    size = aligned_up(size + !size, CACHE_LINE);
    return memset(checked(aligned_alloc(CACHE_LINE, size)), 0, size);
}

void *memory_resize(void *memory, size_t size)
{
    return checked(realloc(memory, size + !size));
}

void *arena_take(struct arena *arena, size_t size)
{
    size = aligned_up(size + !size, alignof(max_align_t));
    if (size > arena->room) {
        size_t room = size > CHUNK_BYTES ? size : CHUNK_BYTES;
        struct arena_chunk *chunk = checked(calloc(1, sizeof *chunk + room));

        chunk->next = arena->chunks;
        *arena = (struct arena){chunk, room};
    }
    arena->room -= size;
    return arena->chunks->bytes + arena->room;
}

char *arena_text(struct arena *arena, const char *text, size_t length)
{
    return memcpy(arena_take(arena, length + 1), text, length);
}

void arena_free(struct arena *arena)
{
    for (struct arena_chunk *next, *chunk = arena->chunks; chunk; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
    *arena = (struct arena){};
}

void *arena_grow(struct arena *arena, void *items, size_t count, size_t item_size)
{
    if (count & (count - 1))
        return items;

    void *larger = arena_take(arena, (count ? 2 * count : 1) * item_size);

    return count ? memcpy(larger, items, count * item_size) : larger;
}

struct slice slice_of(const char *text)
{
    return (struct slice){text, strlen(text)};
}

bool slice_equals(struct slice left, struct slice right)
{
    return left.length == right.length &&
           (!left.length || memcmp(left.start, right.start, left.length) == 0);
}

bool slice_is(struct slice slice, const char *text)
{
    return slice_among(slice, text) == 0;
}

bool slice_starts(struct slice slice, const char *prefix)
{
    return slice.length >= strlen(prefix) && memcmp(slice.start, prefix, strlen(prefix)) == 0;
}

int slice_among(struct slice slice, const char *words)
{
    for (int index = 0;; index++, words++) {
        size_t length = 0;
        bool is_same = true;

        for (; *words && *words != '|' && *words != '.'; words++, length++)
            is_same = is_same && length < slice.length && slice.start[length] == *words;
        if (is_same && length == slice.length)
            return index;
        if (*words != '|')
            return -1;
    }
}

static struct table **descend(struct table **table, struct slice name)
{
    uint64_t hash = 0;

    for (size_t index = 0; index < name.length; index++)
        hash = (hash ^ (unsigned char)name.start[index]) * 0x9e3779b97f4a7c15;
    for (; *table && !slice_equals((*table)->name, name); hash <<= 2)
        table = &(*table)->children[hash >> 62];
    return table;
}

void *table_get(struct table *table, struct slice name)
{
    const struct table *found = *descend(&table, name);

    return found ? found->value : nullptr;
}

void **table_place(struct table **table, struct slice name, struct arena *arena)
{
    table = descend(table, name);
    if (!*table) {
        *table = arena_take(arena, sizeof **table);
        (*table)->name = name;
    }
    return &(*table)->value;
}
