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
constexpr int MODULE_LIMIT = 1024;
constexpr int THREAD_LIMIT = 4096; /* that have made a GPU call and are still alive */
constexpr int RECORDING_LIMIT_BYTES = 64 << 20;

constexpr int SITE_ID_BITS = 48;

/* No retry that is meant to end fails this often in a row. A forked trial that gets there is
 * restarted, since only the watchdog can judge it. */
constexpr int ENDLESS_FAILURES = 1000;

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
    uint64_t successes_after_fault;

    /* Resources, and also captures, groups and switches of device, that were begun here. A release
     * that failed counts as one. */
    uint64_t acquired, released;
    uint64_t reset; /* destroyed with their context */

    uint64_t devices;     /* a bit for each that was current after a call */
    uint64_t early_query; /* the first call, from 1, that could have answered "not ready" */
};

constexpr int SITE_SAVED_DEVICE = 1; /* it switched device just after asking for the current one */
constexpr int SITE_RESTORES_DEVICE = 2; /* it undid such a switch */

struct site_record {
    struct record record;
    uint64_t id;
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

/* Only the first event of each kind at each site is recorded. */
enum event_kind {
    EVENT_FAULT,         /* `code` was injected; `detail` has FAULT_* bits */
    EVENT_FAILURE,       /* the call itself failed with `code` */
    EVENT_CHECKED,       /* a check macro saw this call fail */
    EVENT_RESUMED,       /* after a fault here, the same thread put work on the device */
    EVENT_SLOT_READ,     /* a last-error function gave `code`, which `other` had left; `detail` says
                                whether work was put on the device in between */
    EVENT_TEXT,          /* the text of `code` was asked for, after `other` had failed with it */
    EVENT_WRONG_TEXT,    /* the text of `code` was asked for, which is not how `other` failed */
    EVENT_USED_OUTPUT,   /* it was given what the failed call `other` had left in its output */
    EVENT_USED_RELEASED, /* it was given a resource of kind `detail` that `other` had released */
    EVENT_UNMODELLED,    /* the simulated device does not model it */
    EVENT_KIND_COUNT
};

constexpr int FAULT_STICKY = 1;
constexpr int FAULT_DEFERRED = 2;
constexpr int FAULT_STATUS_DROPPED = 4; /* no path through the caller's code reads the status */
constexpr int FAULT_STATUS_TESTED = 8;  /* the caller's code compares it at once */
constexpr int FAULT_STATUS_STORED =
    16; /* it goes into a variable that the code does not name again */
/* From this bit up, after a site's first call: the outermost frame, from 1, that is in a loop.
 */
constexpr int FAULT_LOOP_SHIFT = 8;

struct event_record {
    struct record record;
    uint32_t kind;
    int32_t thread;
    uint64_t order;
    uint64_t site, other;
    uint64_t call; /* which of its site's calls this was, from 1 */
    int32_t code;
    uint32_t detail;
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

/* Whether `path` is the C library or its loader. */
bool module_is_c_library(const char *path);
