#include "state/blocks.h"

#include "state/context.h"
#include "state/monitor.h"

#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>

static const uint64_t LARGEST_ARENA_BYTES = 1ULL << 43;
static const uint64_t MAX_HOST_BLOCK_BYTES = 1ULL << 40;
constexpr int LOWEST_HOST_ADDRESS = 1 << 16;

static void *blocks;
static void *mappings;
static unsigned managed_count, host_count;
static uint64_t lowest = UINT64_MAX, highest; /* of all the addresses that blocks have had */

/* Device addresses are dealt out round this ring, so that a freed one stays invalid for long. */
static struct {
    uint64_t start, end, next;
} arena;

/* Blocks that overlap are equal. */
static int compare(const void *left_block, const void *right_block)
{
    const struct block *left = left_block;
    const struct block *right = right_block;

    if (left->address < right->address)
        return right->address - left->address >= left->size ? -1 : 0;
    return left->address - right->address >= right->size ? 1 : 0;
}

static struct block *overlapping(void *const *tree, uint64_t address, uint64_t size)
{
    struct block key;
    struct block *const *found;

    key.address = address;
    key.size = size;
    found = tfind(&key, tree, compare);
    return found ? *found : nullptr;
}

static void **tree_of(enum memory_kind kind)
{
    return kind == MEMORY_MAPPED ? &mappings : &blocks;
}

struct block *block_create_at(uint64_t address, uint64_t size, enum memory_kind kind,
                              struct context *context)
{
    static uint64_t last_id;
    struct block *block;

    if (overlapping(tree_of(kind), address, size))
        return nullptr;
    block = heap_zeroed(sizeof *block);
    *block = (struct block){.address = address, .size = size, .kind = kind, .id = ++last_id};
    if (!tsearch(block, tree_of(kind), compare))
        monitor_give_up("memory");
    if (context) {
        block->context = context;
        block->device = context->device;
        LIST_INSERT_HEAD(&context->blocks, block, in_context);
    }
    lowest = least(lowest, address);
    highest = address + size > highest ? address + size : highest;
    managed_count += kind == MEMORY_MANAGED;
    host_count += kind < MEMORY_DEVICE;
    return block;
}

static void open_arena(void)
{
    for (uint64_t size = LARGEST_ARENA_BYTES; size > STORAGE_GRANULE_BYTES; size /= 2) {
        void *start =
            mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

        if (start == MAP_FAILED)
            continue;
        madvise(start, size, MADV_DONTDUMP);
        arena.start = (uintptr_t)start;
        arena.next = rounded_up(arena.start, STORAGE_GRANULE_BYTES);
        arena.end = arena.start + size;
        return;
    }
    monitor_give_up("addresses");
}

struct block *block_reserve(uint64_t size, uint64_t alignment, enum memory_kind kind,
                            struct context *context)
{
    if (!arena.start)
        open_arena();
    for (int laps = 0; laps < 2;) {
        uint64_t address = rounded_up(arena.next, alignment);
        const struct block *taken;

        if (address > arena.end || size > arena.end - address) {
            arena.next = arena.start;
            laps++;
            continue;
        }
        taken = overlapping(&blocks, address, size);
        arena.next = taken ? taken->address + taken->size : address + size;
        if (!taken)
            return block_create_at(address, size, kind, context);
    }
    return nullptr;
}

static struct block *allocate_on_host(uint64_t size, enum memory_kind kind, struct context *context)
{
    void *pages = size <= MAX_HOST_BLOCK_BYTES ? storage_map_pages(size) : nullptr;
    struct block *stale;

    if (!pages)
        return nullptr;
    /* The program may have unmapped memory that it left registered. */
    while ((stale = overlapping(&blocks, (uintptr_t)pages, size)))
        block_destroy(stale);
    return block_create_at((uintptr_t)pages, size, kind, context);
}

struct block *block_allocate(uint64_t size, enum memory_kind kind, int device,
                             struct context *context)
{
    uint64_t alignment = size < STORAGE_GRANULE_BYTES ? STORAGE_ALIGNMENT : STORAGE_GRANULE_BYTES;
    struct storage *storage;
    struct block *block = nullptr;

    if (kind != MEMORY_DEVICE)
        return allocate_on_host(size, kind, context);
    storage = storage_create(device, size);
    if (storage_charge(storage))
        block = block_reserve(size, alignment, kind, context);
    if (!block) {
        storage_release(storage);
        return nullptr;
    }
    block->storage = storage;
    block->device = device;
    return block;
}

void block_destroy(struct block *block)
{
    tdelete(block, tree_of(block->kind), compare);
    if (block->context)
        LIST_REMOVE(block, in_context);
    if (block->storage)
        storage_release(block->storage);
    if ((block->kind == MEMORY_PINNED || block->kind == MEMORY_MANAGED) && !block->adopted)
        munmap((void *)(uintptr_t)block->address, block->size);
    managed_count -= block->kind == MEMORY_MANAGED;
    host_count -= block->kind < MEMORY_DEVICE;
    free(block);
}

struct block *block_find_mapping(uint64_t address, uint64_t size)
{
    return overlapping(&mappings, address, size);
}

struct block *block_find_outer(uint64_t address)
{
    return overlapping(&blocks, address, 1);
}

bool block_may_hold(uint64_t address)
{
    return address >= lowest && address <= highest;
}

bool block_any_on_host(void)
{
    return host_count > 0;
}

unsigned char *block_contents(const struct block *block)
{
    return block->storage ? storage_bytes(block->storage) : (unsigned char *)block->address;
}

struct block *block_find(uint64_t address)
{
    struct block *block = block_find_outer(address);

    return block && block->kind == MEMORY_RESERVED ? block_find_mapping(address, 1) : block;
}

uint64_t block_padded_size(const struct block *block)
{
    return block->kind == MEMORY_REGISTERED ? block->size
                                            : rounded_up(block->size, STORAGE_ALIGNMENT);
}

struct block *block_find_padded(uint64_t address)
{
    struct block *block = block_find(address);

    if (!block)
        block = block_find(address / STORAGE_ALIGNMENT * STORAGE_ALIGNMENT);
    return block && address - block->address < block_padded_size(block) ? block : nullptr;
}

struct block *block_at(uint64_t address)
{
    struct block *block = block_find(address);

    return block && block->address == address ? block : nullptr;
}

struct block *block_find_reservation(uint64_t address)
{
    struct block *block = block_find_outer(address);

    return block && block->kind == MEMORY_RESERVED ? block : nullptr;
}

enum memory_kind block_classify(uint64_t address, uint64_t size)
{
    const struct block *block = block_find_outer(address);
    uint64_t end = address + size;

    if (end < address || address < LOWEST_HOST_ADDRESS)
        return MEMORY_INVALID;
    if (!block)
        return address >= arena.start && address < arena.end ? MEMORY_INVALID : MEMORY_PAGEABLE;
    if (block->kind != MEMORY_RESERVED)
        return end <= block->address + block->size ? block->kind : MEMORY_INVALID;
    /* Mappings that lie side by side form one range. */
    do {
        block = block_find_mapping(address, 1);
        if (!block || !block->is_accessible)
            return MEMORY_INVALID;
        address = block->address + block->size;
    } while (address < end);
    return MEMORY_DEVICE;
}

unsigned block_count_managed(void)
{
    return managed_count;
}
