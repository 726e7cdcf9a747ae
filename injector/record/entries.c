#include "record/entries.h"

#include "record/file.h"

#include <pthread.h>
#include <unistd.h>

static struct site_record *_Atomic site_records[SITE_LIMIT];
static _Atomic unsigned site_records_used;
static _Atomic int held[SITE_LIMIT]; /* acquired at each site, and not released */

static struct thread_state threads[THREAD_LIMIT];
static atomic_bool thread_is_taken[THREAD_LIMIT];
static thread_local struct thread_state *this_thread __attribute__((tls_model("initial-exec")));
static pthread_key_t thread_key;

static void thread_end(void *)
{
    struct thread_state *thread = this_thread;

    if (!thread)
        return;
    this_thread = nullptr;
    thread->record->thread = 0;
    thread_is_taken[thread - threads] = false;
}

void entries_start(void)
{
    static bool has_key;

    if (!has_key)
        has_key = pthread_key_create(&thread_key, thread_end) == 0;
    memset(site_records, 0, site_records_used * sizeof(void *));
    memset(held, 0, site_records_used * sizeof *held);
    for (unsigned index = 0; index < THREAD_LIMIT && threads[index].record; index++) {
        threads[index].record = nullptr;
        thread_is_taken[index] = false;
    }
    this_thread = nullptr;
}

static struct site_record *site_record_new(const struct site *site)
{
    const uintptr_t *addresses;
    size_t depth = site_shown_frames(site, &addresses);
    struct site_record *record = recording_reserve(sizeof *record + depth * sizeof *record->frames);

    if (!record)
        return nullptr;
    record->id = site_id(site);
    record->index = site_index(site);
    record->function = site_function(site) - catalog_functions;
    record->depth = depth;
    for (size_t index = 0; index < depth; index++)
        record->frames[index] = recording_frame(addresses[index]);

    return record;
}

struct site_record *entries_current(const struct site_record *record)
{
    struct site_record *current = record ? site_records[record->index] : nullptr;

    if (current && !recording_holds(current))
        current = site_records[record->index] = recording_copy(&current->record);
    return current;
}

struct site_record *entries_find_site(const struct site *site)
{
    return site ? entries_current(site_records[site_index(site)]) : nullptr;
}

void entries_count_held(struct site_record *site, uint64_t *counter)
{
    count_one(counter);
    held[site->index] += counter == &site->counts.acquired ? 1 : -1;
}

void entries_note_held_in_handler(void)
{
    for (unsigned index = 0; index < site_records_used; index++) {
        struct site_record *site = held[index] > 0 ? entries_current(site_records[index]) : nullptr;

        if (site)
            site->counts.held_in_handler = held[index];
    }
}

void entries_continue(void)
{
    for (unsigned index = 0; index < site_records_used; index++)
        if (held[index] > 0)
            entries_current(site_records[index]);
    for (unsigned index = 0; index < THREAD_LIMIT && threads[index].record; index++)
        threads[index].record = recording_copy(&threads[index].record->record);
}

struct site_record *entries_site(const struct site *site)
{
    struct site_record *known = entries_find_site(site);
    unsigned index = site_index(site);

    if (known)
        return known;
    if (!site_function(site)) {
        recording->incomplete = true;
        return nullptr;
    }

    struct site_record *record = site_record_new(site);

    if (!record || !atomic_compare_exchange_strong(&site_records[index], &known, record))
        return known;
    for (unsigned used = site_records_used; used <= index;)
        atomic_compare_exchange_weak(&site_records_used, &used, index + 1);
    recording_commit(&record->record, RECORD_SITE);
    recording->progress++;
    return record;
}

static struct thread_state *thread_begin(struct thread_state *thread)
{
    struct thread_record *record = thread->record;

    if (!record)
        record = recording_reserve(sizeof *record);
    if (!record)
        return nullptr;
    *thread = (struct thread_state){.record = record, .id = gettid()};
    record->in_call = false;
    record->site = record->last_collective = 0;
    record->thread = thread->id;
    recording_commit(&record->record, RECORD_THREAD);
    pthread_setspecific(thread_key, thread);
    return thread;
}

struct thread_state *entries_thread(void)
{
    if (this_thread)
        return this_thread;
    for (unsigned index = 0; index < THREAD_LIMIT && !recording->incomplete; index++)
        if (!thread_is_taken[index] && !atomic_exchange(&thread_is_taken[index], true))
            return this_thread = thread_begin(&threads[index]);
    recording->incomplete = true;
    return nullptr;
}

bool entries_event_is_new(struct site_record *site, enum event_kind kind)
{
    if (recording->faults && !(site->flags & SITE_AFTER_FAULT) &&
        !(atomic_fetch_or(&site->flags, SITE_AFTER_FAULT) & SITE_AFTER_FAULT))
        site->events = 0;
    return !(site->events & 1 << kind);
}

void entries_event(struct site_record *site, const struct site_record *other,
                   struct event_record event)
{
    uint16_t bit = 1 << event.kind;

    if (!site || !entries_event_is_new(site, event.kind) ||
        (atomic_fetch_or(&site->events, bit) & bit))
        return;
    other = entries_current(other);
    event.record = (struct record){RECORD_EVENT, sizeof event};
    event.thread = gettid();
    event.order = recording->calls;
    event.site = site->id;
    event.other = other ? other->id : 0;
    event.call = site->counts.calls;
    recording_copy(&event.record);
}
