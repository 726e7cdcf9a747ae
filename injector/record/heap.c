#include "record/heap.h"

#include "intercept/patch.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

/* A bit for each place where a block can start, in one table for each GiB of addresses in use. */
constexpr int GRAIN_BITS = 3;
constexpr int TABLE_BITS = 30;
constexpr int ADDRESS_BITS = 47;
constexpr size_t TABLE_WORDS = (size_t)1 << (TABLE_BITS - GRAIN_BITS - 6);

/* How far before a pointer the start of its block is looked for: 4 KiB. */
constexpr int WORDS_SEARCHED = 8;

static _Atomic uint64_t *_Atomic tables[1 << (ADDRESS_BITS - TABLE_BITS)];

/* A sanitizer knows the blocks itself, and must find no frame of ours in their stacks. With one, a
 * bit marks a block that has been taken. */
extern const void *
sanitizer_block_start(const void *address) __asm__("__sanitizer_get_allocated_begin")
    __attribute__((weak));
extern size_t sanitizer_block_bytes(const void *block) __asm__("__sanitizer_get_allocated_size")
    __attribute__((weak));

enum { MALLOC, CALLOC, REALLOC, ALIGNED_ALLOC, POSIX_MEMALIGN, FREE, DIVERTED_COUNT };

static struct entry entries[DIVERTED_COUNT];

#define ORIGINAL(index, function) ((typeof(function) *)entries[index].hook.original)

static _Atomic uint64_t *word_of(uintptr_t address, bool may_add)
{
    if (address >> ADDRESS_BITS)
        return nullptr;

    _Atomic uint64_t *table = tables[address >> TABLE_BITS];

    if (!table && may_add) {
        void *added = mmap(nullptr, TABLE_WORDS * sizeof *table, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

        if (added != MAP_FAILED &&
            atomic_compare_exchange_strong(&tables[address >> TABLE_BITS], &table, added))
            table = added;
    }
    return table ? &table[(address >> (GRAIN_BITS + 6)) % TABLE_WORDS] : nullptr;
}

static uint64_t bit_of(uintptr_t address)
{
    return 1ULL << (address >> GRAIN_BITS) % 64;
}

static void *remember(void *block)
{
    _Atomic uint64_t *word =
        block && !hook_thread.depth ? word_of((uintptr_t)block, true) : nullptr;

    if (word)
        atomic_fetch_or_explicit(word, bit_of((uintptr_t)block), memory_order_relaxed);
    return block;
}

static void forget(uintptr_t block)
{
    _Atomic uint64_t *word = word_of(block, false);

    if (word && *word & bit_of(block))
        atomic_fetch_and_explicit(word, ~bit_of(block), memory_order_relaxed);
}

static void *on_malloc(size_t bytes)
{
    return remember(ORIGINAL(MALLOC, malloc)(bytes));
}

static void *on_calloc(size_t count, size_t bytes)
{
    return remember(ORIGINAL(CALLOC, calloc)(count, bytes));
}

static void *on_realloc(void *block, size_t bytes)
{
    forget((uintptr_t)block);
    return remember(ORIGINAL(REALLOC, realloc)(block, bytes));
}

static void *on_aligned_alloc(size_t alignment, size_t bytes)
{
    return remember(ORIGINAL(ALIGNED_ALLOC, aligned_alloc)(alignment, bytes));
}

static int on_posix_memalign(void **block, size_t alignment, size_t bytes)
{
    int failure = ORIGINAL(POSIX_MEMALIGN, posix_memalign)(block, alignment, bytes);

    if (!failure)
        remember(*block);
    return failure;
}

static void on_free(void *block)
{
    forget((uintptr_t)block);
    ORIGINAL(FREE, free)(block);
}

#define DIVERT(index, function)                                                                    \
    !patch_divert(&entries[index], (void *)(function), (void (*)(void))on_##function)

bool heap_watch(void)
{
    if (sanitizer_block_bytes)
        return sanitizer_block_start;
    /* Those that forget come first, so that a failure leaves no block remembered for ever. */
    return DIVERT(FREE, free) && DIVERT(REALLOC, realloc) && DIVERT(MALLOC, malloc) &&
           DIVERT(CALLOC, calloc) && DIVERT(ALIGNED_ALLOC, aligned_alloc) &&
           DIVERT(POSIX_MEMALIGN, posix_memalign);
}

static const void *take_from_sanitizer(uintptr_t address, size_t *bytes)
{
    const void *block = sanitizer_block_start((const void *)address);
    _Atomic uint64_t *word = block ? word_of((uintptr_t)block, true) : nullptr;

    if (!word || atomic_fetch_or(word, bit_of((uintptr_t)block)) & bit_of((uintptr_t)block))
        return nullptr;
    *bytes = sanitizer_block_bytes(block);
    return block;
}

const void *heap_take_block(uintptr_t address, size_t *bytes)
{
    constexpr uintptr_t WORD_SPAN = 64 << GRAIN_BITS;
    uint64_t mask = 2 * bit_of(address) - 1;
    uintptr_t start = address & -WORD_SPAN;

    if (sanitizer_block_bytes)
        return take_from_sanitizer(address, bytes);
    for (int count = 0; count < WORDS_SEARCHED; count++, start -= WORD_SPAN, mask = -1) {
        _Atomic uint64_t *word = word_of(start, false);

        if (!word)
            break;

        uint64_t starts = *word & mask;

        if (!starts)
            continue;
        start += (63 - __builtin_clzll(starts)) << GRAIN_BITS;
        *bytes = malloc_usable_size((void *)start);
        if (address - start >= *bytes)
            break;
        forget(start);
        return (void *)start;
    }
    return nullptr;
}
