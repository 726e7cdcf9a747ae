#include "intercept/patch.h"

#include "arch/detour.h"
#include "base/mappings.h"

#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

constexpr int LOWEST_ADDRESS = 1 << 16;
constexpr int GAP_TRIES = 16;

static uint8_t *map_at(uintptr_t address, size_t size, int flags)
{
    void *memory = mmap((void *)address, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE | flags, -1, 0);

    return memory == MAP_FAILED ? nullptr : memory;
}

static uintptr_t distance(uintptr_t one, uintptr_t other)
{
    return MAX(one, other) - MIN(one, other);
}

/* The other half of the reach is for the module's data, to which moved instructions may refer. */
static bool is_near(uintptr_t address, uintptr_t code)
{
    return address && distance(address, code) < detour_reach_bytes / 2;
}

/* The places that are free for `size` bytes and nearest to `code`, or 0. */
struct gaps {
    uintptr_t code, size, free_from;
    uintptr_t below, above;
};

static bool note_gap_before(const struct mapping *mapping, void *data)
{
    struct gaps *gaps = data;

    if (mapping->start >= gaps->free_from + gaps->size) {
        if (mapping->start <= gaps->code)
            gaps->below = mapping->start - gaps->size;
        else
            gaps->above = gaps->free_from;
    }
    gaps->free_from = MAX(gaps->free_from, mapping->end);
    return !gaps->above;
}

/* Prefers one below the code: above a program lies the heap, which must be able to grow. */
static uintptr_t nearest_gap(uintptr_t code, size_t size)
{
    struct gaps gaps = {code, roundup(size, getpagesize()), .free_from = LOWEST_ADDRESS};

    mappings_each(note_gap_before, &gaps);

    bool is_above = gaps.above && !is_near(gaps.below, code) &&
                    (!gaps.below || distance(gaps.above, code) < distance(gaps.below, code));
    uintptr_t gap = is_above ? gaps.above : gaps.below;

    return distance(gap, code) < detour_reach_bytes ? gap : 0;
}

static uint8_t *map_in_gap(uintptr_t code, size_t size)
{
    /* Reading the list of mappings is slow, and the last gap often serves a neighbour too. */
    static _Atomic uintptr_t last_gap;
    uintptr_t gap = last_gap ? last_gap - roundup(size, getpagesize()) : 0;
    uint8_t *memory = is_near(gap, code) ? map_at(gap, size, MAP_FIXED_NOREPLACE) : nullptr;

    /* Another thread may take a gap first. */
    for (int tries = 0; !memory && tries < GAP_TRIES && (gap = nearest_gap(code, size)); tries++)
        memory = map_at(gap, size, MAP_FIXED_NOREPLACE);
    last_gap = (uintptr_t)memory;
    return memory;
}

static uint8_t *map_near(uintptr_t code, size_t size)
{
    uint8_t *memory = map_at(0, size, 0);

    if (!memory || is_near((uintptr_t)memory, code))
        return memory;
    munmap(memory, size);
    return map_in_gap(code, size);
}

static void give_up(struct entry *entries, size_t count, const char *problem)
{
    for (size_t index = 0; index < count; index++)
        entries[index].problem = problem;
}

struct patch patch_apply(struct entry *entries, size_t count)
{
    uintptr_t start = UINTPTR_MAX, end = 0;

    for (size_t index = 0; index < count; index++) {
        start = MIN(start, (uintptr_t)entries[index].address & -(uintptr_t)getpagesize());
        end = MAX(end, (uintptr_t)entries[index].address + sizeof(uint64_t));
    }

    size_t code_size = end - start;
    struct patch patch = {map_near(start, count * DETOUR_BYTES), count * DETOUR_BYTES};

    if (!patch.detours) {
        give_up(entries, count,
                "there is no free memory near it; load the injector earlier (in Python, import "
                "gpufault first)");
        return patch;
    }
    for (size_t index = 0; index < count; index++) {
        struct hook *hook = &entries[index].hook;

        entries[index].problem =
            detour_build(patch.detours + index * DETOUR_BYTES, hook, entries[index].address);
        atomic_init(&hook->handler, hook->original);
    }
    /* The code stays executable throughout, as the program's own may share a page with it. */
    if (mprotect(patch.detours, patch.size, PROT_READ | PROT_EXEC) != 0 ||
        /* NOLINTNEXTLINE(clang-analyzer-security.MmapWriteExec) */
        mprotect((void *)start, code_size, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
        give_up(entries, count, "this system forbids changing code in memory");
        return patch;
    }
    for (size_t index = 0; index < count; index++)
        if (!entries[index].problem)
            detour_install(patch.detours + index * DETOUR_BYTES, entries[index].address);
    mprotect((void *)start, code_size, PROT_READ | PROT_EXEC);
    return patch;
}

const char *patch_divert(struct entry *entry, void *function, void (*handler)(void))
{
    entry->address = function;
    patch_apply(entry, 1);
    entry->hook.handler = handler;
    return entry->problem;
}

bool patch_is_in_place(const struct patch *patch, const struct entry *entry)
{
    return (uintptr_t)detour_of(entry->address) - (uintptr_t)patch->detours < patch->size;
}

void patch_free(struct patch *patch)
{
    if (patch->detours)
        munmap(patch->detours, patch->size);
}
