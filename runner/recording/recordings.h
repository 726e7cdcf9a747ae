/* The recordings of one run, read back and checked. Whatever is here can be used without further
 * checks: indexes are in range and arrays lie inside their records. The numbers may be anything. */
#pragma once

#include "recording.h"
#include "symbols/symbols.h"

constexpr int PROCESS_LIMIT = 4096;

/* One process. The records point into `bytes`. */
struct recording {
    GBytes *bytes;
    const struct recording_header *header;
    bool incomplete;
    const char *modules[MODULE_LIMIT + 1]; /* interned paths, by number */
    GPtrArray *sites;                      /* struct site_record, in the order of first calls */
    GHashTable *site_by_id;
    GPtrArray *threads; /* struct thread_record, of threads that had not ended */
    GPtrArray *events;  /* struct event_record, oldest first; the site of each is known */
    GPtrArray *stacks;  /* struct stack_record */
};

/* One site, over all the processes of one rank. */
struct site_total {
    uint64_t key;
    int rank;
    const struct recording *process; /* the first to have it, */
    const struct site_record *site;  /* and its record there */
    uint64_t calls;
    uint64_t released, unreleased;
    uint64_t devices;
    unsigned events; /* a bit for each kind */
};

struct recordings {
    GPtrArray *processes; /* struct recording, by rank and then by pid */
    GPtrArray *totals;    /* struct site_total, in the same order; the program's own sites only */
    GHashTable *total_by_key;
    bool incomplete;
    uint64_t work[WORK_KIND_COUNT], needed_calls; /* of all the processes */
    bool read_uncomputed;
    bool has_ranks; /* more than one */
};

/* NULL if `bytes` is no recording. One that is damaged further on is read that far, and marked
 * incomplete. */
struct recording *recording_parse(GBytes *bytes);
void recording_free(struct recording *recording);

/* NULL if there is none. */
const struct site_record *recording_site(const struct recording *recording, uint64_t id);

/* The first event of `kind` at the site `site`, or caused by the site `other`; 0 stands for any. */
const struct event_record *recording_event(const struct recording *recording, enum event_kind kind,
                                           uint64_t site, uint64_t other);

/* The latest stack taken for `cause`, on `thread` or, if that is 0, on any. NULL if none was. */
const struct stack_record *recording_stack(const struct recording *recording,
                                           enum stack_cause cause, int thread);

/* The path of the module that `frame` is in, or "". */
const char *recording_module(const struct recording *recording, const struct recorded_frame *frame);

/* Puts names on frames of `recording`. Free the result with g_ptr_array_unref(). */
GPtrArray *recording_name_frames(const struct recording *recording, struct symbols *symbols,
                                 const struct recorded_frame *frames, size_t depth);

static inline GPtrArray *recording_name_site(const struct recording *recording,
                                             struct symbols *symbols,
                                             const struct site_record *site)
{
    return recording_name_frames(recording, symbols, site->frames, site->depth);
}

static inline const struct function *site_function(const struct site_record *site)
{
    return &catalog_functions[site->function];
}

/* Takes over `processes`, an array that owns its recordings. */
struct recordings *recordings_new(GPtrArray *processes);

/* Reads every recording in `folder`. */
struct recordings *recordings_load(const char *folder);
void recordings_free(struct recordings *recordings);

/* NULL if no process of that rank came to that site. */
const struct site_total *recordings_total(const struct recordings *recordings, int rank,
                                          uint64_t site);

/* NULL if that process made no recording. */
const struct recording *recordings_process(const struct recordings *recordings, int pid);

/* What the headers in `folder` add up to at this moment. Much cheaper than recordings_load(). */
struct pulse {
    uint64_t calls, failures, faults, progress;
};

struct pulse recordings_pulse(const char *folder);

/* False for a function that is called as often as timing or a failure has it. */
static inline bool function_repeats_alike(const struct function *function)
{
    return !(function->traits & (TRAIT_POLLS | TRAIT_UNLISTED)) &&
           function != &catalog_functions[FN_ncclCommGetAsyncError];
}
