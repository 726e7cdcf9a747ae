/* How the fork engine talks with its parent: the process that runs the program with no fault, and
 * forks each trial at its site.
 *
 * FORK_VARIABLE names a folder. The parent reads the plan there, writes messages to one pipe, and
 * reads a byte from the other after each that needs an answer. It waits while a trial runs, so
 * whatever is printed between the two answers is that trial's. */
#pragma once

#include <stdint.h>

#define FORK_VARIABLE "FAULT_FORK"

#define FORK_PLAN_FILE "plan"
#define FORK_MESSAGE_PIPE "messages"
#define FORK_ANSWER_PIPE "answers"
#define FORK_TRIAL_FOLDER "trial" /* for the trial's recording */
#define FORK_TRIAL_STORE "files"  /* for the files that it changes, as it found them */

/* The plan is an array of these, in the order of site and then call. */
struct fork_trial {
    uint64_t site;
    uint64_t call; /* of the site, from 1 */
    char spec[304];
};

#define NEED_WATCHDOG "the watchdog" /* what a trial needs that does not end */

enum fork_message_kind {
    FORK_REACHED, /* answered with 1 to run the trial, or 0 to pass it by */
    FORK_READY,   /* answered; sent once the parent's other threads, if it has any, stand still */
    FORK_STARTED, /* not answered; `pid` is the trial's */
    FORK_GAVE_UP, /* not answered; `reason` says what the trial would need */
    FORK_ENDED,   /* answered once the trial's recording has been read */
};

struct fork_message {
    uint32_t kind;
    uint32_t trial; /* its place in the plan */
    int32_t pid;    /* of the parent */
    int32_t wait_status;
    char reason[112];
};

/* A thread that a GPU library has started makes this folder. It takes the folder of the run's
 * recordings and the thread's id. */
#define VENDOR_THREAD_FORMAT "%s/vendor-thread-%d"
