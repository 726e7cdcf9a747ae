#include "stack/site.h"

#include "hash.h"
#include "stack/stack_cache.h"
#include "stack/unwind.h"

#include <stdatomic.h>

constexpr int TABLE_SIZE = 2 * SITE_LIMIT;
constexpr int ADDRESS_LIMIT = 32 * SITE_LIMIT;

struct site {
    uint64_t id;
    uint32_t first_address;
    uint16_t function;
    uint16_t depth;
};

/* Element 0 stands for every site past the limit. Pages are touched only as they are used. */
static struct site sites[SITE_LIMIT];
static uintptr_t all_addresses[ADDRESS_LIMIT];
static _Atomic uint32_t index_by_id[TABLE_SIZE];
static _Atomic uint64_t sites_taken, addresses_taken;

struct capture {
    void *const *return_slot;
    struct stack_shape shape;
    bool can_be_cached;
};

static bool capture_frame(const struct unwound_frame *frame, void *data)
{
    struct capture *capture = data;
    struct stack_shape *shape = &capture->shape;

    if (shape->depth == 0 && frame->slot != capture->return_slot)
        return true; /* one of the injector's own */
    if (frame->exact || (uintptr_t)*frame->slot != frame->address)
        capture->can_be_cached = false;
    shape->addresses[shape->depth] = frame->address;
    shape->slots[shape->depth] = frame->slot;
    return ++shape->depth < STACK_LIMIT;
}

/* The C library's frames are left out, so that an id found in CI also holds on another machine. */
static uint64_t stack_id(const struct function *function, const struct stack_shape *shape)
{
    uint64_t id = hash_text(0, function_name(function));

    for (unsigned index = 0; index < shape->depth; index++) {
        struct code_place place = code_place_of(shape->addresses[index]);

        if (!module_is_c_library(place.path))
            id = hash_step(hash_text(id, basename(place.path)), place.offset);
    }
    id >>= 64 - SITE_ID_BITS;
    return id ? id : 1;
}

static uint32_t site_create(uint64_t id, unsigned function, const struct stack_shape *shape)
{
    uint64_t index = atomic_fetch_add(&sites_taken, 1) + 1;
    uint64_t first = atomic_fetch_add(&addresses_taken, shape->depth);

    if (index >= SITE_LIMIT || first + shape->depth > ADDRESS_LIMIT)
        return 0;
    memcpy(&all_addresses[first], shape->addresses, shape->depth * sizeof(uintptr_t));
    sites[index] = (struct site){id, first, function, shape->depth};
    return index;
}

static uint32_t site_intern(unsigned function, const struct stack_shape *shape)
{
    uint64_t id = stack_id(&catalog_functions[function], shape);
    uint32_t created = 0;

    for (uint64_t probe = id;; probe++) {
        _Atomic uint32_t *cell = &index_by_id[probe % TABLE_SIZE];
        uint32_t found = *cell;

        if (!found) {
            if (!created)
                created = site_create(id, function, shape);
            if (!created || atomic_compare_exchange_strong(cell, &found, created))
                return created;
        }
        if (sites[found].id == id)
            return found;
    }
}

/* Kept out of line so that only a first call needs this much stack. */
[[gnu::noinline]] static uint32_t site_unwind(const struct invocation *invocation)
{
    struct capture capture = {.return_slot = invocation->return_slot, .can_be_cached = true};
    unsigned function = invocation->call.symbol->function;

    unwind_stack(capture_frame, &capture);
    if (capture.shape.depth == 0) {
        struct unwound_frame caller = {.address = (uintptr_t)*invocation->return_slot,
                                       .slot = invocation->return_slot};

        capture_frame(&caller, &capture);
    }

    uint32_t index = site_intern(function, &capture.shape);

    if (index && capture.can_be_cached)
        stack_cache_add(function, &capture.shape, index);

    return index;
}

struct site *site_of(struct invocation *invocation)
{
    if (!invocation->site) {
        uint32_t index =
            stack_cache_find(invocation->call.symbol->function, invocation->return_slot);

        invocation->site = &sites[index ? index : site_unwind(invocation)];
    }
    return invocation->site;
}

uint64_t site_id(const struct site *site)
{
    return site->id;
}

unsigned site_index(const struct site *site)
{
    return site - sites;
}

size_t site_frames(const struct site *site, const uintptr_t **addresses)
{
    *addresses = &all_addresses[site->first_address];
    return site->depth;
}

const struct function *site_function(const struct site *site)
{
    return site->id ? &catalog_functions[site->function] : nullptr;
}
