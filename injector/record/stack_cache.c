#include "record/stack_cache.h"

#include <stdatomic.h>

enum { BUCKET_BITS = 16, NODE_LIMIT = 1 << 17 };

struct node {
    uint64_t parent; /* a node's index, or a root_key() */
    uintptr_t address;
    uint32_t next_in_bucket;
    int32_t words_to_next; /* from this frame's slot to its caller's */
    uint32_t value;        /* set in the outermost frame only */
};

static struct node nodes[NODE_LIMIT];
static _Atomic uint32_t buckets[1 << BUCKET_BITS];
static _Atomic uint32_t nodes_taken;

static uint64_t root_key(unsigned function, void *const *return_slot)
{
    return (uint64_t)function << 48 ^ (uintptr_t)return_slot;
}

static _Atomic uint32_t *bucket_of(uint64_t parent, uintptr_t address)
{
    return &buckets[(parent * 0xff51afd7ed558ccd + address * 0x9e3779b97f4a7c15) >>
                    (64 - BUCKET_BITS)];
}

static uint32_t node_find(uint64_t parent, uintptr_t address)
{
    uint32_t index = atomic_load_explicit(bucket_of(parent, address), memory_order_acquire);

    while (index && (nodes[index].parent != parent || nodes[index].address != address))
        index = nodes[index].next_in_bucket;
    return index;
}

static uint32_t node_add(const struct node *node)
{
    if (nodes_taken >= NODE_LIMIT)
        return 0;

    _Atomic uint32_t *bucket = bucket_of(node->parent, node->address);
    uint32_t index = atomic_fetch_add(&nodes_taken, 1) + 1;

    if (index >= NODE_LIMIT)
        return 0;
    nodes[index] = *node;
    while (!atomic_compare_exchange_weak(bucket, &nodes[index].next_in_bucket, index))
        continue;
    return index;
}

/* It reads the frames of other functions, which AddressSanitizer would take for an overflow. */
__attribute__((no_sanitize("address"))) uint32_t stack_cache_find(unsigned function,
                                                                  void *const *return_slot)
{
    uint64_t parent = root_key(function, return_slot);

    for (void *const *slot = return_slot;; slot += nodes[parent].words_to_next) {
        parent = node_find(parent, (uintptr_t)*slot);
        if (!parent || nodes[parent].value)
            return nodes[parent].value;
    }
}

void stack_cache_add(unsigned function, const struct stack_shape *shape, uint32_t value)
{
    uint64_t parent = root_key(function, shape->slots[0]);

    for (unsigned depth = 0; depth < shape->depth; depth++) {
        struct node node = {.parent = parent, .address = shape->addresses[depth]};
        int64_t words = 0;

        if (depth + 1 == shape->depth)
            node.value = value;
        else
            words = shape->slots[depth + 1] - shape->slots[depth];
        if (words < 0 || words > INT32_MAX)
            return; /* the caller is on another stack */
        node.words_to_next = (int32_t)words;
        parent = node_find(node.parent, node.address);
        if (!parent)
            parent = node_add(&node);
        /* A frame of variable size can disagree with what is known. Such a stack stays uncached. */
        if (!parent || nodes[parent].words_to_next != words)
            return;
    }
}
