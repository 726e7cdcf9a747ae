#include "ledger/holdings.h"

#include "base/process.h"
#include "hash.h"

#include <stdlib.h>

constexpr int FIRST_BUCKET_COUNT = 256;

static TAILQ_HEAD(, holding) holdings = TAILQ_HEAD_INITIALIZER(holdings);
static struct holding *first_buckets[FIRST_BUCKET_COUNT], **buckets = first_buckets;
static size_t bucket_count = FIRST_BUCKET_COUNT;
static size_t holding_count;
static _Atomic size_t leak_count;
static _Atomic uint64_t last_order, bytes_on_device[DEVICE_LIMIT];
static ledger_observer *_Atomic current_observer;

/* Where holdings_find_leak() last stopped, so that listing them all takes one pass. */
static struct bookmark {
    const struct holding *at; /* NULL once any holding has stopped being a leak */
    uint64_t after;
    size_t index;
} bookmark;

static struct holding **bucket_of(uint64_t handle)
{
    return &buckets[hash_step(0, handle) & (bucket_count - 1)];
}

static void bucket_push(struct holding *holding)
{
    struct holding **bucket = bucket_of(holding->resource.handle);

    holding->next_in_bucket = *bucket;
    *bucket = holding;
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
    for (struct holding *at = holdings_next(nullptr); at; at = holdings_next(at))
        bucket_push(at);
}

static void announce(const struct holding *holding, enum ledger_change change,
                     struct invocation *cause)
{
    ledger_observer *observer = current_observer;

    if (observer)
        observer(&holding->resource, change, cause);
}

void holdings_add(const struct holding *holding, struct invocation *cause)
{
    struct holding *added = process_allocate(sizeof *added);

    *added = *holding;
    added->resource.order = ++last_order;
    leak_count++;
    if (++holding_count > bucket_count)
        buckets_grow();
    bucket_push(added);
    TAILQ_INSERT_TAIL(&holdings, added, by_age);
    bytes_on_device[added->resource.device] += added->device_bytes;
    if (added->backing && added->backing->holders++ == 0)
        bytes_on_device[added->backing->device] += added->backing->bytes;
    announce(added, LEDGER_ACQUIRED, cause);
}

static void discard(struct holding *holding)
{
    struct holding **link = bucket_of(holding->resource.handle);

    while (*link != holding)
        link = &(*link)->next_in_bucket;
    *link = holding->next_in_bucket;
    TAILQ_REMOVE(&holdings, holding, by_age);
    holding_count--;
    bytes_on_device[holding->resource.device] -= holding->device_bytes;
    if (holding->backing && --holding->backing->holders == 0) {
        bytes_on_device[holding->backing->device] -= holding->backing->bytes;
        free(holding->backing);
    }
    free(holding);
}

void holdings_end(struct holding *holding, enum ledger_change change, struct invocation *cause)
{
    announce(holding, change, cause);
    leak_count -= !holding->resource.release_failed;
    bookmark.at = nullptr;
    if (change == LEDGER_RELEASE_FAILED)
        holding->resource.release_failed = true;
    else
        discard(holding);
}

static struct holding *find(enum resource_kind kind, uint64_t handle, bool wants_oldest)
{
    struct holding *found = nullptr;

    for (struct holding *at = *bucket_of(handle); at; at = at->next_in_bucket) {
        if (at->resource.handle != handle || at->resource.kind != kind)
            continue;
        if (!found ||
            (!at->resource.release_failed && (wants_oldest || found->resource.release_failed)))
            found = at;
    }
    return found;
}

struct holding *holdings_find(enum resource_kind kind, uint64_t handle)
{
    return find(kind, handle, true);
}

struct holding *holdings_find_newest(enum resource_kind kind, uint64_t handle)
{
    return find(kind, handle, false);
}

struct holding *holdings_next(const struct holding *holding)
{
    return holding ? TAILQ_NEXT(holding, by_age) : TAILQ_FIRST(&holdings);
}

const struct holding *holdings_find_leak(uint64_t after, size_t index)
{
    if (!bookmark.at || bookmark.after != after || bookmark.index > index)
        bookmark = (struct bookmark){holdings_next(nullptr), after, 0};
    for (; bookmark.at; bookmark.at = holdings_next(bookmark.at)) {
        bool is_leak = bookmark.at->resource.order > after && !bookmark.at->resource.release_failed;

        if (is_leak && bookmark.index == index)
            break;
        bookmark.index += is_leak;
    }
    return bookmark.at;
}

void holdings_observe(ledger_observer *observer)
{
    current_observer = observer;
}

uint64_t holdings_last_order(void)
{
    return last_order;
}

size_t holdings_leak_count(void)
{
    return leak_count;
}

uint64_t holdings_device_bytes(int device)
{
    return bytes_on_device[device];
}
