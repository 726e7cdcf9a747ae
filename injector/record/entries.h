/* The records of sites, threads and events in this process's recording. Each function needs a
 * recording, and returns NULL past its limits. */
#pragma once

#include "stack/site.h"

constexpr int OPEN_SWITCH_LIMIT = 4;

/* A switch of the current device that has not been undone. */
struct device_switch {
    struct site_record *site;
    int from;
};

/* What is remembered about a thread from one call to the next. */
struct thread_state {
    struct thread_record *record;
    struct site_record *failed; /* its latest call that failed, with `failed_code` */

    struct site_record *faulted; /* its latest fault, until it puts work on the device again */

    struct device_switch switches[OPEN_SWITCH_LIMIT];
    unsigned switch_count;

    uint64_t failed_bytes; /* of its latest allocation, if that failed */
    int id;
    int failed_code;
    int device;
    int pops;          /* of contexts, less its pushes */
    bool knows_device; /* it has asked for the current device since the last switch */
    bool worked_since_slot;
    bool has_non_blocking_work; /* which NCCL is yet to be told to start */
    bool is_injecting;          /* a fault has fired in its current call */
    bool is_lost;               /* and not one that only delays it */
};

/* Forgets the records of an earlier recording. */
void entries_start(void);

/* Makes the record if it is new. */
struct site_record *entries_site(const struct site *site);

/* NULL if this process has made no call there. */
struct site_record *entries_find_site(const struct site *site);

struct thread_state *entries_thread(void);

/* Sets `held_in_handler` at every site. */
void entries_note_held_in_handler(void);

/* A forked trial copies a site's record when it first touches it, so that its cost does not grow
 * with the sites that came before. This gives the copy for a pointer that was kept, or NULL. */
struct site_record *entries_current(const struct site_record *record);

/* After recording_reopen(): copies the threads, and the sites that hold something. */
void entries_continue(void);

/* Adds one to `counter`, which is the `acquired`, `released` or `reset` of `site`. */
void entries_count_held(struct site_record *site, uint64_t *counter);

bool entries_event_is_new(struct site_record *site, enum event_kind kind);

/* Records an event if it is new, and fills in where and when. Either site may be NULL. */
void entries_event(struct site_record *site, const struct site_record *other,
                   struct event_record event);

/* Adds one to a field of `struct site_counts`, and returns the new value. */
static inline uint64_t count_one(uint64_t *counter)
{
    return __atomic_add_fetch(counter, 1, __ATOMIC_RELAXED);
}
