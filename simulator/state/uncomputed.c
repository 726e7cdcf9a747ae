#include "state/uncomputed.h"

#include "state/adoption.h"
#include "state/monitor.h"
#include "state/remark.h"

#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* How far memory is searched for pointers. The device's is searched once after each write, and the
 * host's at every launch. */
constexpr uint64_t DEVICE_SEARCH_BYTES = 4 << 20;
constexpr uint64_t HOST_SEARCH_BYTES = 64 << 10;

static int compare_causes(const void *left, const void *right)
{
    return strcmp(((const struct cause *)left)->text, ((const struct cause *)right)->text);
}

const struct cause *cause_of(enum reason reason, const char *format, ...)
{
    static void *causes;
    struct cause cause = {.reason = reason};
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(cause.text, sizeof cause.text, format, arguments);
    va_end(arguments);

    const struct cause **found = (const struct cause **)tsearch(&cause, &causes, compare_causes);

    if (!found)
        monitor_give_up("memory");
    if (*found == &cause)
        *found = heap_copy(&cause, sizeof cause);
    return *found;
}

static void announce(const struct cause *cause, const char *effect)
{
    static bool is_announced[REASON_COUNT];

    if (!is_announced[cause->reason] && !adoption_has_begun())
        remark_make(REMARK_UNCOMPUTED, "%s, because %s", effect, cause->text);
    is_announced[cause->reason] = true;
}

void uncomputed_announce_read(const struct cause *cause)
{
    announce(cause, "this gets zeros for values that nothing computed");
}

void uncomputed_announce_left(const struct cause *cause)
{
    announce(cause, "results in memory that the host can read are not computed");
}

/* Appends to `targets` the blocks that the words point into, or just past. */
static void find_targets(const unsigned char *bytes, uint64_t size, struct handle_list *targets)
{
    static uint64_t searches;
    uint64_t word;

    searches++;
    for (uint64_t offset = 0; offset + sizeof word <= size; offset += sizeof word) {
        memcpy(&word, bytes + offset, sizeof word);
        if (!block_may_hold(word))
            continue;

        struct block *block = block_find_outer(word);

        if (!block)
            block = block_find_outer(word - 1);
        if (block && block->last_search != searches) {
            block->last_search = searches;
            handle_list_append(targets, block->address);
        }
    }
}

/* Once marked, the contents are not searched again, so the storage keeps what they pointed to. */
static void mark_storage(struct storage *storage, const struct cause *cause)
{
    struct handle_list found = {};

    for (uint64_t offset = 0; storage->bytes && offset < storage->size;) {
        struct mark part = marks_find(&storage->marks, offset);
        uint64_t start = rounded_up(offset, sizeof(uint64_t));

        offset = least(part.end, storage->size);
        if (!part.cause && start < offset)
            find_targets(storage->bytes + start, least(offset - start, DEVICE_SEARCH_BYTES),
                         &found);
    }
    handle_list_merge(&storage->targets, found.items, found.count);
    handle_list_clear(&found);
    marks_set(&storage->marks, (struct mark){0, storage->size, cause});
}

static void list_mappings(uint64_t start, uint64_t end, struct handle_list *list)
{
    const struct block *block;

    while (start < end && (block = block_find_mapping(start, end - start))) {
        list_mappings(start, block->address, list);
        handle_list_append(list, block->address);
        start = block->address + block->size;
    }
}

static void mark_block(const struct block *block, const struct cause *cause,
                       struct handle_list *waiting)
{
    if (!block->storage) {
        uncomputed_announce_left(cause);
        /* The program may have unmapped what it registered. */
        if (block->kind != MEMORY_REGISTERED)
            find_targets((const void *)(uintptr_t)block->address,
                         least(block->size, HOST_SEARCH_BYTES), waiting);
        return;
    }
    if (block->storage->is_constant) {
        if (block->storage->bytes)
            find_targets(block->storage->bytes, block->size, waiting);
        return;
    }
    mark_storage(block->storage, cause);
    for (size_t index = 0; index < block->storage->targets.count; index++)
        handle_list_append(waiting, block->storage->targets.items[index]);
}

/* Empties `waiting`. */
static void mark_each(struct handle_list *waiting, const struct cause *cause)
{
    static uint64_t visits;

    visits++;
    while (waiting->count > 0) {
        uint64_t address = waiting->items[--waiting->count];
        struct block *outer = block_find_reservation(address);
        struct block *block = block_at(address);

        if (outer && outer->last_visit != visits) {
            outer->last_visit = visits;
            list_mappings(outer->address, outer->address + outer->size, waiting);
        } else if (block && block->last_visit != visits) {
            block->last_visit = visits;
            mark_block(block, cause, waiting);
        }
    }
    handle_list_clear(waiting);
}

void uncomputed_mark_reachable(const void *bytes, size_t size, const struct cause *cause)
{
    struct handle_list waiting = {};

    if (adoption_has_begun())
        return;
    find_targets(bytes, size, &waiting);
    mark_each(&waiting, cause);
}

void uncomputed_mark_all(const struct cause *cause)
{
    if (adoption_has_begun())
        return;
    if (block_any_on_host())
        uncomputed_announce_left(cause);
    for (struct storage *storage; (storage = storage_take_unmarked());)
        if (!storage->is_constant)
            mark_storage(storage, cause);
}
