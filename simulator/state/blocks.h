/* The address space: which ranges CUDA knows, and what kind of memory each is.
 *
 * As on hardware, the host faults if it touches a device address. The contents are elsewhere. */
#pragma once

#include "state/storage.h"

#include <sys/queue.h>

enum memory_kind {
    MEMORY_INVALID,
    MEMORY_PAGEABLE, /* the program's own, which has no block */
    MEMORY_REGISTERED,
    MEMORY_PINNED,
    MEMORY_MANAGED,
    MEMORY_DEVICE,
    MEMORY_RESERVED, /* addresses only */
    MEMORY_MAPPED,   /* physical memory mapped into reserved addresses */
};

struct block {
    uint64_t address;
    uint64_t size;
    enum memory_kind kind;
    int device;
    unsigned flags;
    uint64_t id;
    uint64_t owner;          /* its pool, or its physical memory */
    struct storage *storage; /* NULL where the host's memory is at `address` */
    struct context *context; /* NULL if it outlives contexts */
    bool adopted;            /* the address is not ours to unmap */
    bool is_held;            /* part of a variable or an array, so not the program's to free */
    bool of_graph;           /* allocated anew at each launch of a graph */
    bool of_heap;            /* a kernel's malloc() made it */
    bool has_release_node;
    bool is_freed;      /* its release is queued on a stream, or its graph has freed it */
    bool is_accessible; /* for mapped memory */

    uint64_t last_search, last_visit; /* by the walk that marks what nothing computed */
    LIST_ENTRY(block) in_context;
};

/* A block at a given address, or NULL if that overlaps another. */
struct block *block_create_at(uint64_t address, uint64_t size, enum memory_kind kind,
                              struct context *context);

/* A block at a fresh device address, with no storage. NULL if no addresses are left. */
struct block *block_reserve(uint64_t size, uint64_t alignment, enum memory_kind kind,
                            struct context *context);

/* Device, pinned or managed memory. NULL if there is not enough. */
struct block *block_allocate(uint64_t size, enum memory_kind kind, int device,
                             struct context *context);

void block_destroy(struct block *block);

/* The block that holds `address`, a mapping rather than the reservation around it. Or NULL. */
struct block *block_find(uint64_t address);

/* The same, if the block starts there. */
struct block *block_at(uint64_t address);

/* The same as block_find(), but a reservation rather than a mapping in it. */
struct block *block_find_outer(uint64_t address);

/* Hardware maps whole pages, and correct kernels read a little past their data. So to a kernel, a
 * block of ours goes on to a multiple of STORAGE_ALIGNMENT. */
uint64_t block_padded_size(const struct block *block);
struct block *block_find_padded(uint64_t address);

/* A quick test that rules out most numbers. */
bool block_may_hold(uint64_t address);

/* Whether there is any registered, pinned or managed memory. */
bool block_any_on_host(void);

/* Where its bytes are in the host's memory. */
unsigned char *block_contents(const struct block *block);

/* The reservation that holds `address`, or NULL. */
struct block *block_find_reservation(uint64_t address);

/* Some mapping within the range, or NULL. */
struct block *block_find_mapping(uint64_t address, uint64_t size);

/* What a copy would find in the range. */
enum memory_kind block_classify(uint64_t address, uint64_t size);

/* How many blocks of managed memory there are. */
unsigned block_count_managed(void);
