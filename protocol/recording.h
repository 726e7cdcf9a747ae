/* What one process writes down for a sweep: the file format, and nothing else.
 *
 * The file is a header and then records, which are only ever appended; the counters in them are
 * updated in place. It is mapped, so it survives any kind of death. Its size grows with sites and
 * threads, never with calls. It holds no pointers, so a copy of its bytes is a recording too. It is
 * never stored: the injector and the command are of one build.
 *
 * The program can overwrite any of it, so a reader trusts no byte. */
#pragma once

#include "catalog.h"

#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>

#define RECORDING_VARIABLE "FAULT_RECORD"
#define RECORDING_MAGIC 0x3163657266757067 /* "gpufrec1" */
#define SITE_ID_FORMAT "%012" PRIx64

/* Sent to a thread, it has that thread write down its stack. */
#define STACK_REQUEST_SIGNAL (SIGRTMAX - 3)

/* Past any of these but the first, a recording is marked incomplete. */
constexpr int STACK_LIMIT = 128; /* frames; the outer ones are left off */
constexpr int SITE_LIMIT = 1 << 16;
constexpr int MODULE_LIMIT = 8192; /* each Python function is one: see python_code.h */
constexpr int THREAD_LIMIT = 4096; /* that have made a GPU call and are still alive */
constexpr int RECORDING_LIMIT_BYTES = 64 << 20;

constexpr int SITE_ID_BITS = 48;

/* No retry that is meant to end fails this often in a row. A forked trial that gets there is
 * restarted, since only the watchdog can judge it. */
constexpr int ENDLESS_FAILURES = 1000;

/* A process writes these lines to the command's own output streams, before its first work and at
 * its first fault. They tell results from a banner, and a message from what came before it. */
#define WORK_MARK "gpufault: @work\n"
#define FAULT_MARK "gpufault: @fault\n"

enum work_kind {
    WORK_LAUNCH,
    WORK_COPY,
    WORK_COLLECTIVE,
    WORK_COMPUTE,
    WORK_ORDERING, /* a wait, or another call that later work depends on */

    WORK_KIND_COUNT
};

struct recording_header {
    uint64_t magic;
    _Atomic uint64_t used_bytes; /* this header included */
    int32_t pid;
    int32_t rank; /* negative if it has none */
    _Atomic uint32_t incomplete;
    _Atomic uint32_t faults;

    /* A call's order is the value of `calls` once it has been counted. */
    _Atomic uint64_t calls;
    _Atomic uint64_t failures;
    _Atomic uint64_t last_work_order; /* of the latest call that put work on the device */
    _Atomic uint64_t progress;        /* counts such calls, and new sites */

    _Atomic uint64_t work[WORK_KIND_COUNT]; /* the calls of each kind that succeeded */
    _Atomic uint64_t needed_calls;          /* of those kinds, whether or not they succeeded */
    _Atomic uint32_t
        read_uncomputed;   /* the simulated device gave it a value that nothing computed */
    uint32_t knows_owners; /* `ownerless` has been counted */

    uint32_t has_retry_in_handler; /* after a fault, it allocated in an `except` block */

    uint32_t exited; /* through exit(), or by returning from main() */
    int32_t exit_status;
    int32_t signal; /* the fatal one that it is handling */
    uint16_t exceptions_in_flight;
    uint16_t has_unflushed_output;
};

enum record_type {
    RECORD_UNFINISHED,
    RECORD_MODULE,
    RECORD_SITE,
    RECORD_THREAD,
    RECORD_EVENT,
    RECORD_STACK,
};

struct record {
    _Atomic uint32_t type; /* written last */
    uint32_t bytes;        /* of the whole record; a multiple of 8 */
};

struct module_record {
    struct record record;
    uint32_t number; /* from 1 */
    char path[];
};

constexpr int FRAME_EXACT = 1;
constexpr int FRAME_FORBIDS_EXCEPTIONS = 2;

struct recorded_frame {
    uint32_t offset;
    uint16_t module; /* 0 if unknown */
    uint16_t flags;
};

/* What has happened at a site. All of it counts calls, or is the order of one. */
struct site_counts {
    uint64_t calls;
    uint64_t failures; /* injected or not */
    uint64_t first_order, last_order;
    uint64_t calls_after_fault, successes_after_fault, failures_after_fault;
    uint64_t smaller_retries; /* allocations that failed after a larger one had */

    /* Resources, and also captures, groups and switches of device, that were begun here. A release
     * that failed counts as one. */
    uint64_t acquired, released;
    uint64_t reset;     /* destroyed with their context */
    uint64_t ownerless; /* live when exit() was called, and nothing in the program led to them */

    uint64_t held_in_handler; /* live at the first allocation in an `except` block */

    int64_t most_pops;    /* of contexts by the thread, less its pushes, after a call here */
    uint64_t devices;     /* a bit for each that was current after a call */
    uint64_t early_query; /* the first call, from 1, that could have answered "not ready" */
};

constexpr int SITE_SAVED_DEVICE = 1; /* it switched device just after asking for the current one */
constexpr int SITE_RESTORES_DEVICE = 2; /* it undid such a switch */
constexpr int SITE_OBSERVES = 4;        /* it is where the failure of earlier work would show */
constexpr int SITE_HAS_PEERS = 64;      /* a collective whose communicator has other members */
constexpr int SITE_IN_CAPTURE = 32;     /* its first call came while a stream was being captured */
constexpr int SITE_AFTER_FAULT = 8;     /* `events` holds only those since the first fault */
constexpr int SITE_IN_HANDLER = 16; /* Python was handling an exception at a call after a fault */

constexpr int SITE_SPOILS_FILE = 256; /* it failed while a handler was rewriting a file */

struct site_record {
    struct record record;
    uint64_t id;
    uint32_t index; /* in the injector's table */
    uint16_t function;
    uint16_t depth;
    _Atomic uint16_t flags;
    _Atomic uint16_t events; /* a bit for each kind of event that has been recorded for it */
    int32_t last_thread;
    struct site_counts counts;
    struct recorded_frame frames[];
};

/* Sites are named by id, and 0 is none. The record of a thread that has ended is used again. */
struct thread_record {
    struct record record;
    _Atomic int32_t thread; /* 0 once it has ended */
    uint32_t in_call;
    uint64_t site;            /* of its current or latest call */
    uint64_t last_collective; /* a site */
};

/* Only the first event of each kind at each site is recorded, and the first after a fault. */
enum event_kind {
    EVENT_FAULT,         /* `code` was injected; `detail` has FAULT_* and STATUS_* bits */
    EVENT_FAILURE,       /* the call itself failed with `code`; after a fault, with STATUS_* bits */
    EVENT_CHECKED,       /* a check macro saw this call fail */
    EVENT_RESUMED,       /* after a fault here, the same thread put work on the device */
    EVENT_SLOT_READ,     /* a last-error function gave `code`, which `other` had left; `detail` has
 SLOT_AFTER_WORK and STATUS_* bits */
    EVENT_TEXT,          /* the text of `code` was asked for, after `other` had failed with it */
    EVENT_WRONG_TEXT,    /* the text of `code` was asked for, which is not how `other` failed */
    EVENT_USED_OUTPUT,   /* it was given what the failed call `other` had left in its output */
    EVENT_USED_RELEASED, /* it was given a resource of kind `detail` that `other` had released */
    EVENT_USED_UNKNOWN, /* it refused to release a resource of kind `detail` that nobody acquired */
    EVENT_UNMODELLED,   /* the simulated device does not model it */
    EVENT_KIND_COUNT
};

constexpr int FAULT_STICKY = 1;
constexpr int FAULT_DEFERRED = 2;
constexpr int FAULT_LASTING = 4; /* later calls fail too, as when memory stays short */
constexpr int FAULT_KILLS = 8;
constexpr int STATUS_DROPPED = 16;   /* no path through the caller's code reads the status */
constexpr int STATUS_TESTED = 32;    /* the caller's code compares it at once */
constexpr int STATUS_STORED = 64;    /* it goes into a variable that the code does not name again */
constexpr int SLOT_AFTER_WORK = 128; /* work was put on the device since the failure */

/* How many frames are searched for a caller that drops a result. */
constexpr int DROP_DEPTH_LIMIT = 16;

struct event_record {
    struct record record;
    uint32_t kind;
    int32_t thread;
    uint64_t order;
    uint64_t site, other;
    uint64_t call; /* which of its site's calls this was, from 1 */
    int32_t code;
    uint32_t detail;
    uint16_t dropping_frames; /* a bit for each frame that never reads the result of its call */
    uint8_t passing_frames;   /* how many leave the status in place as they return */
    uint8_t loop_frame; /* after a site's first call: the outermost frame, from 1, in a loop */
};

enum stack_cause { STACK_AT_EXIT, STACK_AT_SIGNAL, STACK_ON_REQUEST };

struct stack_record {
    struct record record;
    uint32_t cause;
    int32_t thread;
    uint64_t depth; /* grows as the frames are found, since unwinding a broken stack can crash */
    struct recorded_frame frames[STACK_LIMIT];
};

/* Whether a successful call puts work on the device. */
static inline bool function_does_work(const struct function *function)
{
    return function->traits & (TRAIT_LAUNCH | TRAIT_COPY | TRAIT_COLLECTIVE | TRAIT_COMPUTE);
}

/* WORK_KIND_COUNT if a call of `function` is none. */
enum work_kind function_work_kind(const struct function *function);

/* Whether `path` is the C library or its loader. */
bool module_is_c_library(const char *path);
