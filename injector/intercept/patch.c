#include "intercept/patch.h"

#include "arch/x86_64/detour.h"

#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

static uint8_t *map_at(uintptr_t address, size_t size, int flags)
{
    void *memory = mmap((void *)address, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE | flags, -1, 0);

    return memory == MAP_FAILED ? NULL : memory;
}

/* Half the reach is kept for the module's own data, to which moved instructions may refer. */
static uint8_t *keep_if_near(uint8_t *memory, size_t size, uintptr_t code)
{
    uintptr_t address = (uintptr_t)memory;

    if (memory && MAX(address, code) - MIN(address, code) < detour_reach_bytes / 2)
        return memory;
    if (memory)
        munmap(memory, size);
    return NULL;
}

/* Looks below the code first: above a program lies the heap, which must be able to grow. */
static uint8_t *map_near(uintptr_t code, size_t size)
{
    enum { STEP_BYTES = 1 << 20 };
    uint8_t *memory = keep_if_near(map_at(0, size, 0), size, code);

    for (intptr_t step = -STEP_BYTES; !memory && step <= STEP_BYTES; step += 2L * STEP_BYTES) {
        uintptr_t address = code / STEP_BYTES * STEP_BYTES;

        for (size_t tried = 0; !memory && tried < detour_reach_bytes / 2 / STEP_BYTES; tried++) {
            address += step;
            if (address == 0)
                break;
            memory = keep_if_near(map_at(address, size, MAP_FIXED_NOREPLACE), size, code);
        }
    }
    return memory;
}

static void give_up(struct entry *entries, size_t count, const char *problem)
{
    for (size_t index = 0; index < count; index++)
        entries[index].problem = problem;
}

struct patch patch_apply(struct entry *entries, size_t count)
{
    uintptr_t start = (uintptr_t)entries[0].address & -(uintptr_t)getpagesize();
    size_t code_size = (uintptr_t)entries[count - 1].address + sizeof(uint64_t) - start;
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

void patch_divert(struct entry *entry, void *function, void (*handler)(void))
{
    entry->address = function;
    patch_apply(entry, 1);
    entry->hook.handler = handler;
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
