/* The contents of device memory, and how much of each device is taken.
 *
 * Storage is blank, and costs the host nothing, until something other than zero is written. */
#pragma once

#include "state/handle_list.h"
#include "state/marks.h"
#include <sys/queue.h>

/* An H100's memory, and how much of it a context takes. */
#define STORAGE_DEVICE_BYTES 85017493504ULL
#define STORAGE_CONTEXT_BYTES 551682048ULL

constexpr int STORAGE_GRANULE_BYTES = 2 << 20;
constexpr int STORAGE_ALIGNMENT = 512;

struct storage {
    uint64_t size;
    uint64_t charged_bytes;
    unsigned char *bytes; /* NULL while blank */
    unsigned holders;
    int device;
    struct marks marks;
    struct handle_list targets; /* the blocks that its marked parts pointed into */
    bool is_constant;           /* kernels cannot write it */
    bool is_listed;             /* as one that may have a part with no mark */
    LIST_ENTRY(storage) in_list;
};

static inline uint64_t rounded_up(uint64_t size, uint64_t multiple)
{
    return (size + multiple - 1) / multiple * multiple;
}

static inline uint64_t least(uint64_t left, uint64_t right)
{
    return left < right ? left : right;
}

uint64_t storage_free_bytes(int device);

/* Has one holder, and takes no device memory yet. */
struct storage *storage_create(int device, uint64_t size);

/* Takes the device memory for it. False if there is not enough. */
bool storage_charge(struct storage *storage);

/* Gives the device memory back, and forgets the contents. */
void storage_discharge(struct storage *storage);

/* Frees it when the last holder lets go. */
void storage_release(struct storage *storage);

/* The contents, for writing. They go on to a multiple of STORAGE_ALIGNMENT. */
unsigned char *storage_bytes(struct storage *storage);

void storage_clear(struct storage *storage, uint64_t offset, uint64_t size);

/* Gives a range that cause, or none. */
void storage_mark(struct storage *storage, struct mark mark);

/* A storage that has been made, or has lost a mark, since this last returned it. NULL if none has.
 */
struct storage *storage_take_unmarked(void);

/* Private zeroed pages that cost nothing until touched, or NULL. */
void *storage_map_pages(uint64_t size);

/* Whether there is room for what the driver or a library allocates for itself. */
static inline bool storage_has_room(int device)
{
    return storage_free_bytes(device) >= STORAGE_GRANULE_BYTES;
}
