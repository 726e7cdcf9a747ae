#include "stack/stack_cache.h"

#include <stdatomic.h>

constexpr int BUCKET_BITS = 16;
constexpr int NODE_LIMIT = 1 << 18;

/* A root is for a function and a stack pointer. Every other node is for a frame. */
struct node {
    uintptr_t word;          /* the return address; of a root, the stack pointer */
    _Atomic uint32_t parent; /* of a root, NODE_LIMIT plus the function; written last */
    uint32_t next_in_bucket;
    uint32_t words_to_next; /* from this frame's slot to its caller's */
    uint32_t value;         /* set in the outermost frame only */
};

/* Element 0 is no node, and the last is there to be looked at. */
static struct node nodes[NODE_LIMIT + 1];
static _Atomic uint32_t buckets[1 << BUCKET_BITS];
static _Atomic uint32_t nodes_taken;

static _Atomic uint32_t *bucket_of(uint32_t parent, uintptr_t word)
{
    return &buckets[(parent * 0xff51afd7ed558ccd + word * 0x9e3779b97f4a7c15) >>
                    (64 - BUCKET_BITS)];
}

static inline bool node_is(uint32_t index, uint32_t parent, uintptr_t word)
{
    return atomic_load_explicit(&nodes[index].parent, memory_order_acquire) == parent &&
           nodes[index].word == word;
}

static uint32_t node_find(uint32_t parent, uintptr_t word)
{
    uint32_t index = atomic_load_explicit(bucket_of(parent, word), memory_order_acquire);

    while (index && !node_is(index, parent, word))
        index = nodes[index].next_in_bucket;
    return index;
}

static uint32_t node_intern(uint32_t parent, uintptr_t word, uint32_t words_to_next, uint32_t value)
{
    _Atomic uint32_t *bucket = bucket_of(parent, word);
    uint32_t index = node_find(parent, word);

    if (index || nodes_taken >= NODE_LIMIT)
        return index;
    index = atomic_fetch_add(&nodes_taken, 1) + 1;
    if (index >= NODE_LIMIT)
        return 0;

    struct node *node = &nodes[index];

    node->word = word;
    node->words_to_next = words_to_next;
    node->value = value;
    node->parent = parent;
    while (!atomic_compare_exchange_weak(bucket, &node->next_in_bucket, index))
        continue;
    return index;
}

/* It reads the frames of other functions, which AddressSanitizer would take for an overflow. */
__attribute__((no_sanitize("address"))) uint32_t stack_cache_find(unsigned function,
                                                                  void *const *return_slot)
{
    uint32_t index = node_find(NODE_LIMIT + function, (uintptr_t)return_slot);

    for (void *const *slot = return_slot; index && !nodes[index].value;) {
        slot += nodes[index].words_to_next;
        /* The frames of one stack were added one after another, so most need no hashing. */
        if (node_is(index + 1, index, (uintptr_t)*slot))
            index++;
        else
            index = node_find(index, (uintptr_t)*slot);
    }
    return nodes[index].value;
}

void stack_cache_add(unsigned function, const struct stack_shape *shape, uint32_t value)
{
    uint32_t index = node_intern(NODE_LIMIT + function, (uintptr_t)shape->slots[0], 0, 0);

    for (unsigned depth = 0; index && depth < shape->depth; depth++) {
        bool is_last = depth + 1 == shape->depth;
        int64_t words = is_last ? 0 : shape->slots[depth + 1] - shape->slots[depth];

        if (words < 0 || words > INT32_MAX)
            return; /* the caller is on another stack */
        index = node_intern(index, shape->addresses[depth], words, is_last ? value : 0);
        /* A frame of variable size can disagree with what is known. Such a stack stays uncached. */
        if (nodes[index].words_to_next != words)
            return;
    }
}
