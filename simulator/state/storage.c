#include "state/storage.h"

#include "simulator.h"
#include "state/monitor.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Contents of this size or more get pages of their own. */
constexpr int PAGED_BYTES = 128 << 10;

static uint64_t taken_bytes[SIMULATOR_MAX_DEVICES];

static LIST_HEAD(, storage) unmarked;

static void set_listed(struct storage *storage, bool is_listed)
{
    if (is_listed && !storage->is_listed)
        LIST_INSERT_HEAD(&unmarked, storage, in_list);
    if (!is_listed && storage->is_listed)
        LIST_REMOVE(storage, in_list);
    storage->is_listed = is_listed;
}

void storage_mark(struct storage *storage, struct mark mark)
{
    marks_set(&storage->marks, mark);
    if (!mark.cause)
        set_listed(storage, true);
}

struct storage *storage_take_unmarked(void)
{
    struct storage *storage = LIST_FIRST(&unmarked);

    if (storage)
        set_listed(storage, false);
    return storage;
}

uint64_t storage_free_bytes(int device)
{
    return STORAGE_DEVICE_BYTES - STORAGE_CONTEXT_BYTES - taken_bytes[device];
}

struct storage *storage_create(int device, uint64_t size)
{
    struct storage *storage = heap_zeroed(sizeof *storage);

    *storage = (struct storage){.size = size, .holders = 1, .device = device};
    set_listed(storage, true);
    return storage;
}

bool storage_charge(struct storage *storage)
{
    bool is_small = storage->size <= STORAGE_GRANULE_BYTES / 2;
    uint64_t bytes =
        rounded_up(storage->size, is_small ? STORAGE_ALIGNMENT : STORAGE_GRANULE_BYTES);

    if (storage->charged_bytes)
        return true;
    if (storage->size > STORAGE_DEVICE_BYTES || bytes > storage_free_bytes(storage->device))
        return false;
    taken_bytes[storage->device] += bytes;
    storage->charged_bytes = bytes;
    return true;
}

static void make_blank(struct storage *storage)
{
    if (storage->bytes && storage->size >= PAGED_BYTES)
        munmap(storage->bytes, storage->size);
    else
        free(storage->bytes);
    storage->bytes = nullptr;
}

void storage_discharge(struct storage *storage)
{
    taken_bytes[storage->device] -= storage->charged_bytes;
    storage->charged_bytes = 0;
    storage_mark(storage, (struct mark){.end = UINT64_MAX});
    handle_list_clear(&storage->targets);
    make_blank(storage);
}

void storage_release(struct storage *storage)
{
    if (--storage->holders > 0)
        return;
    storage_discharge(storage);
    set_listed(storage, false);
    free(storage);
}

void *storage_map_pages(uint64_t size)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    void *pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, flags, -1, 0);

    return pages == MAP_FAILED ? nullptr : pages;
}

unsigned char *storage_bytes(struct storage *storage)
{
    if (storage->bytes)
        return storage->bytes;
    if (storage->size < PAGED_BYTES)
        storage->bytes = heap_zeroed(rounded_up(storage->size, STORAGE_ALIGNMENT));
    else
        storage->bytes = storage_map_pages(storage->size);
    if (!storage->bytes)
        monitor_give_up("memory");
    return storage->bytes;
}

void storage_clear(struct storage *storage, uint64_t offset, uint64_t size)
{
    if (size == storage->size)
        make_blank(storage);
    if (!storage->bytes)
        return;
    if (size < PAGED_BYTES) {
        memset(storage->bytes + offset, 0, size);
        return;
    }

    uint64_t page = (uint64_t)getpagesize();
    uint64_t first = rounded_up(offset, page);
    uint64_t last = (offset + size) / page * page;

    memset(storage->bytes + offset, 0, first - offset);
    madvise(storage->bytes + first, last - first, MADV_DONTNEED);
    memset(storage->bytes + last, 0, offset + size - last);
}
