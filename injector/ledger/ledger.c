#include "ledger/ledger.h"

#include "base/lock.h"
#include "base/process.h"
#include "hash.h"
#include "stack/site.h"

#include <stdlib.h>
#include <sys/queue.h>

constexpr int FIRST_BUCKET_COUNT = 256;

/* One handle can have several entries, and a release takes the oldest. That counts retained
 * handles, and it is right when another thread is given an address whose release is yet to be
 * noted. */
struct holding {
    struct resource resource;
    uint64_t device_bytes;
    struct holding *next_in_bucket; /* an older one */
    TAILQ_ENTRY(holding) by_age;
};

static TAILQ_HEAD(, holding) entries = TAILQ_HEAD_INITIALIZER(entries);
static struct holding *first_buckets[FIRST_BUCKET_COUNT], **buckets = first_buckets;
static size_t bucket_count = FIRST_BUCKET_COUNT;
static size_t entry_count;
static _Atomic size_t leak_count;
static _Atomic uint64_t last_order, bytes_on_device[DEVICE_LIMIT];
static uint64_t bytes_reserved[DEVICE_LIMIT];
static ledger_observer *_Atomic current_observer;

/* Where ledger_find_leak() last stopped, so that listing them all takes one pass. */
static struct bookmark {
    const struct holding *at; /* NULL once any entry has stopped being a leak */
    uint64_t after;
    size_t index;
} bookmark;

static struct holding **bucket_of(uint64_t handle)
{
    return &buckets[hash_step(0, handle) & (bucket_count - 1)];
}

static void bucket_push(struct holding *entry)
{
    struct holding **bucket = bucket_of(entry->resource.handle);

    entry->next_in_bucket = *bucket;
    *bucket = entry;
}

static void buckets_grow(void)
{
    struct holding **grown = calloc(2 * bucket_count, sizeof(void *));

    if (!grown)
        return; /* the chains get longer */
    if (buckets != first_buckets)
        free(buckets);
    buckets = grown;
    bucket_count *= 2;
    for (struct holding *at = TAILQ_FIRST(&entries); at; at = TAILQ_NEXT(at, by_age))
        bucket_push(at);
}

static struct holding *find_oldest(enum resource_kind kind, uint64_t handle)
{
    struct holding *oldest = nullptr;

    for (struct holding *at = *bucket_of(handle); at; at = at->next_in_bucket)
        if (at->resource.handle == handle && at->resource.kind == kind)
            oldest = at;
    return oldest;
}

static void announce(const struct holding *entry, enum ledger_change change,
                     struct invocation *cause)
{
    ledger_observer *observer = current_observer;

    if (observer)
        observer(&entry->resource, change, cause);
}

static void stop_counting_as_leak(const struct holding *entry)
{
    leak_count -= !entry->resource.release_failed;
    bookmark.at = nullptr;
}

static void entry_remove(struct holding *entry, enum ledger_change change, struct invocation *cause)
{
    struct holding **link = bucket_of(entry->resource.handle);

    announce(entry, change, cause);
    while (*link != entry)
        link = &(*link)->next_in_bucket;
    *link = entry->next_in_bucket;
    TAILQ_REMOVE(&entries, entry, by_age);
    entry_count--;
    stop_counting_as_leak(entry);
    bytes_on_device[entry->resource.device] -= entry->device_bytes;
    free(entry);
}

static void acquire(struct invocation *invocation, uint64_t handle, int device, bool is_pending)
{
    const struct function *function = call_function(&invocation->call);
    enum resource_kind kind = function->acquires;
    bool is_on_device = (function->traits & TRAIT_ALLOC) && kind != RESOURCE_PINNED_MEMORY &&
                        !(function->traits & TRAIT_MANAGED);
    struct holding *entry = process_allocate(sizeof *entry);

    entry->resource = (struct resource){.kind = kind,
                                        .device = device,
                                        .handle = handle,
                                        .bytes = call_size_bytes(&invocation->call),
                                        .order = ++last_order,
                                        .site = invocation->site,
                                        .is_non_blocking = is_pending};
    entry->device_bytes = is_on_device ? entry->resource.bytes : 0;
    leak_count++;
    if (++entry_count > bucket_count)
        buckets_grow();
    bucket_push(entry);
    TAILQ_INSERT_TAIL(&entries, entry, by_age);
    bytes_on_device[device] += entry->device_bytes;
    announce(entry, LEDGER_ACQUIRED, invocation);
}

static void note_acquisition(struct invocation *invocation, int device, bool is_pending)
{
    const struct call *call = &invocation->call;
    int index = symbol_find_role(call->symbol, ROLE_ACQUIRED);
    uint64_t count = call_role(call, ROLE_ACQUIRED_COUNT, 1);

    for (uint64_t element = 0; element < count; element++) {
        uint64_t handle = element == 0 ? call_handle(call, index)
                                       : ((const uint64_t *)call_pointer(call, index))[element];

        /* An allocation of no bytes gives NULL. Only a plan is a number that can be 0. */
        if (handle || call_function(call)->acquires == RESOURCE_PLAN)
            acquire(invocation, handle, device, is_pending);
    }
}

static bool dies_with_context(enum resource_kind kind)
{
    return kind == RESOURCE_DEVICE_MEMORY || kind == RESOURCE_PINNED_MEMORY ||
           kind == RESOURCE_REGISTERED_MEMORY || kind == RESOURCE_ARRAY ||
           kind == RESOURCE_TEXTURE || kind == RESOURCE_SURFACE || kind == RESOURCE_STREAM ||
           kind == RESOURCE_EVENT;
}

static void remove_from(struct holding *first, int device, enum ledger_change change,
                        struct invocation *cause)
{
    for (struct holding *at = first, *next; at; at = next) {
        bool is_module = change == LEDGER_CONTEXT_GONE && at->resource.kind == RESOURCE_MODULE;

        next = TAILQ_NEXT(at, by_age);
        if (at->resource.device == device && (is_module || dies_with_context(at->resource.kind)))
            entry_remove(at, change, cause);
    }
}

static void note_release(struct invocation *invocation, int status, int device)
{
    const struct call *call = &invocation->call;
    enum resource_kind kind = call_function(call)->releases;
    uint64_t handle = call_handle(call, symbol_find_role(call->symbol, ROLE_RELEASED));
    struct holding *entry = find_oldest(kind, handle);

    /* cudaFree also takes pinned memory. */
    if (!entry && kind == RESOURCE_DEVICE_MEMORY && status == 0)
        entry = find_oldest(RESOURCE_PINNED_MEMORY, handle);
    if (!entry)
        return;
    if (status != 0) {
        announce(entry, LEDGER_RELEASE_FAILED, invocation);
        stop_counting_as_leak(entry);
        entry->resource.release_failed = true;
        return;
    }
    if (kind == RESOURCE_CONTEXT)
        remove_from(TAILQ_NEXT(entry, by_age), device, LEDGER_CONTEXT_GONE, invocation);
    entry_remove(entry, LEDGER_RELEASED, invocation);
}

void ledger_note(struct invocation *invocation, int status, int device)
{
    const struct function *function = call_function(&invocation->call);

    if (!function_changes_resources(function))
        return;

    bool is_pending = function_says_pending(function, status);

    if (is_pending)
        status = 0;

    if (function->acquires)
        site_of(invocation);
    lock_take(LOCK_LEDGER);
    bytes_reserved[device] -= invocation->reserved_bytes;
    if (function->releases)
        note_release(invocation, status, device);
    else if (function->acquires && status == 0)
        note_acquisition(invocation, device, is_pending);
    else if (status == 0)
        remove_from(TAILQ_FIRST(&entries), device, LEDGER_RESET, invocation);
    lock_release(LOCK_LEDGER);
}

bool ledger_reserve(struct invocation *invocation, int device, uint64_t cap_bytes)
{
    uint64_t bytes = call_size_bytes(&invocation->call);

    lock_take(LOCK_LEDGER);
    uint64_t used = bytes_on_device[device] + bytes_reserved[device];
    bool fits = used <= cap_bytes && bytes <= cap_bytes - used;

    invocation->reserved_bytes = fits ? bytes : 0;
    bytes_reserved[device] += invocation->reserved_bytes;
    lock_release(LOCK_LEDGER);
    return fits;
}

uint64_t ledger_last_order(void)
{
    return last_order;
}

uint64_t ledger_device_bytes(int device)
{
    return bytes_on_device[device];
}

bool ledger_find(enum resource_kind kind, uint64_t handle, struct resource *found)
{
    lock_take(LOCK_LEDGER);

    const struct holding *entry = find_oldest(kind, handle);

    if (entry && found)
        *found = entry->resource;
    lock_release(LOCK_LEDGER);
    return entry != nullptr;
}

size_t ledger_leak_count(void)
{
    return leak_count;
}

bool ledger_find_leak(uint64_t after, size_t index, struct resource *found)
{
    lock_take(LOCK_LEDGER);
    if (!bookmark.at || bookmark.after != after || bookmark.index > index)
        bookmark = (struct bookmark){TAILQ_FIRST(&entries), after, 0};
    for (; bookmark.at; bookmark.at = TAILQ_NEXT(bookmark.at, by_age)) {
        bool is_leak = bookmark.at->resource.order > after && !bookmark.at->resource.release_failed;

        if (is_leak && bookmark.index == index)
            break;
        bookmark.index += is_leak;
    }

    bool is_found = bookmark.at != nullptr;

    if (is_found)
        *found = bookmark.at->resource;
    lock_release(LOCK_LEDGER);
    return is_found;
}

void ledger_each(void (*visit)(const struct resource *resource, void *data), void *data)
{
    lock_take(LOCK_LEDGER);
    for (struct holding *at = TAILQ_FIRST(&entries); at; at = TAILQ_NEXT(at, by_age))
        visit(&at->resource, data);
    lock_release(LOCK_LEDGER);
}

void ledger_observe(ledger_observer *observer)
{
    current_observer = observer;
}
