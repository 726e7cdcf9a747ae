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

    int id;
    int failed_code;
    int device;
    bool knows_device; /* it has asked for the current device since the last switch */
    bool worked_since_slot;
    bool has_non_blocking_work; /* which NCCL is yet to be told to start */
    bool is_injecting;          /* a fault has fired in its current call */
};

/* Forgets the records of an earlier recording. */
void entries_start(void);

/* Makes the record if it is new. */
struct site_record *entries_site(const struct site *site);

/* NULL if this process has made no call there. */
struct site_record *entries_find_site(const struct site *site);

struct thread_state *entries_thread(void);

/* Records an event, unless `site` has had one of this kind. `other` may be NULL. */
void entries_event(enum event_kind kind, struct site_record *site, const struct site_record *other,
                   int code, unsigned detail);

/* Adds one to a field of `struct site_counts`, and returns the new value. */
static inline uint64_t count_one(uint64_t *counter)
{
    return __atomic_add_fetch(counter, 1, __ATOMIC_RELAXED);
}
