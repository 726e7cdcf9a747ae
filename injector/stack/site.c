#include "stack/site.h"

#include "hash.h"
#include "stack/python_frames.h"
#include "stack/python_function.h"
#include "stack/python_stack.h"
#include "stack/stack_cache.h"
#include "stack/unwind.h"

#include <stdatomic.h>

constexpr int TABLE_SIZE = 2 * SITE_LIMIT;
constexpr int ADDRESS_LIMIT = 64 * SITE_LIMIT;
constexpr int PYTHON_CACHE_BITS = 16;
constexpr int PYTHON_CACHE_WAYS = 4;

struct site {
    uint64_t id;
    uint32_t first_address;
    uint16_t function;
    uint16_t depth;
    uint32_t native; /* the site that has its native frames, which may be itself */
};

/* Element 0 stands for every site past the limit. Pages are touched only as they are used. */
static struct site sites[SITE_LIMIT];
static uintptr_t all_addresses[ADDRESS_LIMIT];
static _Atomic uint32_t index_by_id[TABLE_SIZE];
static _Atomic uint64_t sites_taken, addresses_taken;

/* For a native site and a Python stack: their hash, with the site's index in its low bits. */
static _Atomic uint64_t python_cache[1 << PYTHON_CACHE_BITS];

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

static uint64_t id_step(uint64_t id, uintptr_t address)
{
    const struct python_function *python = python_function_at(address);
    struct code_place place = code_place_of(address);

    return hash_step(hash_text(python ? hash_text(id, python->name) : id, basename(place.path)),
                     place.offset);
}

static uint64_t id_finish(uint64_t id)
{
    id >>= 64 - SITE_ID_BITS;
    return id ? id : 1;
}

/* The C library's frames are left out, so that an id found in CI also holds on another machine. */
static uint64_t native_id(const struct function *function, const struct stack_shape *shape)
{
    uint64_t id = hash_text(0, function_name(function));

    for (unsigned index = 0; index < shape->depth; index++)
        if (!module_is_c_library(code_place_of(shape->addresses[index]).path))
            id = id_step(id, shape->addresses[index]);
    return id_finish(id);
}

/* A stack with none of the user's frames goes by its innermost Python frame. */
static uint64_t python_id(const struct function *function, const struct stack_shape *shape)
{
    uint64_t start = hash_text(1, function_name(function)), id = start;
    uintptr_t innermost = 0;

    for (unsigned index = 0; index < shape->depth; index++) {
        uintptr_t address = shape->addresses[index];
        const struct python_function *python = python_function_at(address);

        if (python && !innermost)
            innermost = address;
        if (python ? python->is_own : python_path_is_own(code_place_of(address).path))
            id = id_step(id, address);
    }
    return id_finish(id == start ? id_step(id, innermost) : id);
}

static uint32_t site_create(uint64_t id, unsigned function, const struct stack_shape *shape,
                            uint32_t native)
{
    uint64_t index = atomic_fetch_add(&sites_taken, 1) + 1;
    uint64_t first = atomic_fetch_add(&addresses_taken, shape->depth);

    if (index >= SITE_LIMIT || first + shape->depth > ADDRESS_LIMIT)
        return 0;
    memcpy(&all_addresses[first], shape->addresses, shape->depth * sizeof(uintptr_t));
    sites[index] = (struct site){id, first, function, shape->depth, native ? native : index};
    return index;
}

/* `native` is 0 for a site without Python frames. */
static uint32_t site_intern(unsigned function, const struct stack_shape *shape, uint32_t native)
{
    uint64_t id = (native ? python_id : native_id)(&catalog_functions[function], shape);
    uint32_t created = 0;

    for (uint64_t probe = id;; probe++) {
        _Atomic uint32_t *cell = &index_by_id[probe % TABLE_SIZE];
        uint32_t found = *cell;

        if (!found) {
            if (!created)
                created = site_create(id, function, shape, native);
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

    uint32_t index = site_intern(function, &capture.shape, 0);

    if (index && capture.can_be_cached)
        stack_cache_add(function, &capture.shape, index);

    return index;
}

[[gnu::noinline]] static uint32_t site_merge_python(uint32_t native)
{
    const struct site *site = &sites[native];
    struct stack_shape shape;

    shape.depth =
        python_stack_merge(&all_addresses[site->first_address], site->depth, shape.addresses);
    return site_intern(site->function, &shape, native);
}

static uint32_t site_under_python(uint32_t native, uint64_t frames_key)
{
    uint64_t hash = hash_step(frames_key, native);
    _Atomic uint64_t *ways = &python_cache[(hash >> (64 - PYTHON_CACHE_BITS)) & -PYTHON_CACHE_WAYS];
    uint64_t tag = hash * SITE_LIMIT;
    unsigned way = 0;

    for (uint64_t cell; way < PYTHON_CACHE_WAYS && (cell = ways[way]); way++)
        if ((cell ^ tag) < SITE_LIMIT)
            return cell % SITE_LIMIT;

    uint32_t index = site_merge_python(native);

    ways[way < PYTHON_CACHE_WAYS ? way : hash % PYTHON_CACHE_WAYS] = tag | index;
    return index;
}

struct site *site_native_of(struct invocation *invocation)
{
    uint32_t index = stack_cache_find(invocation->call.symbol->function, invocation->return_slot);

    return &sites[index ? index : site_unwind(invocation)];
}

struct site *site_of(struct invocation *invocation)
{
    if (!invocation->site) {
        uint32_t native = site_index(site_native_of(invocation));
        uint64_t frames_key = native ? python_frames_key() : 0;

        invocation->site = &sites[frames_key ? site_under_python(native, frames_key) : native];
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
    return site_shown_frames(&sites[site->native], addresses);
}

size_t site_shown_frames(const struct site *site, const uintptr_t **addresses)
{
    *addresses = &all_addresses[site->first_address];
    return site->depth;
}

const struct function *site_function(const struct site *site)
{
    return site->id ? &catalog_functions[site->function] : nullptr;
}
