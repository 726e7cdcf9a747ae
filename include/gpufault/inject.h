/* Injects GPU faults from inside a test. Link with gpufault::inject (-lgpufault).
 *
 * Any of these functions starts the counting of calls and resources, and chooses the device as
 * FAULT_DEVICE=auto does. So call gf_reset() before the test's first GPU call. All are thread-safe.
 * A returned text belongs to the calling thread, until its next call that returns one or fails. */
#ifndef GPUFAULT_INJECT_H
#define GPUFAULT_INJECT_H

#include <gpufault/exit_status.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Adds rules, written as in FAULT_SPEC, that count from now. The option `thread` limits a rule to
 * the calling thread. Returns false, and adds none, for a bad spec; see gf_error(). */
bool gf_arm(const char *spec);

/* Why the calling thread's last gf_arm() or gf_calls() failed. */
const char *gf_error(void);

/* Drops the armed rules, the counts, any pause, and what faults left behind: a lost context, a
 * missing device, short memory, a communicator's error and unread last errors. FAULT_SPEC's rules
 * go on counting. */
void gf_reset(void);

/* Ends the stream captures that the calling thread has left open, and drops their graphs. For use
 * between tests. gf_reset() leaves them, so that a fault can be armed in the middle of one. */
void gf_end_captures(void);

/* Whether GPU calls go to the simulated device. */
bool gf_simulated(void);

/* Between these no rule counts or fires, on any thread. They nest. */
void gf_pause(void);
void gf_resume(void);

/* How many faults have fired since the last reset. */
uint64_t gf_fired(void);

struct gf_fault {
    const char *function;   /* such as "cudaMalloc" */
    uint64_t call;          /* which of its rule's matching calls it was, from 1 */
    int error;              /* 0 for a delay */
    const char *error_name; /* such as "cudaErrorMemoryAllocation" */
    uint64_t site;          /* for the option site=, in hexadecimal */
    char where[256];        /* the caller, such as "solver_open (app+0x1234)" */
};

/* Describes the `index`th of those, from 0. False if there is none; the first 1,024 are kept. */
bool gf_fired_fault(uint64_t index, struct gf_fault *fault);

/* How many armed rules have not fired. Random rules are not counted. */
size_t gf_unfired(void);

/* How many calls the program has made since the last reset to a function, a glob, a class or a
 * library. -1 if `functions` names none; see gf_error(). */
int64_t gf_calls(const char *functions);

/* Allocations, streams, events, handles and the like that are not yet released. One whose release
 * was attempted and failed is not counted. */
size_t gf_live_resources(void);

/* Describes the `index`th of those, oldest first. NULL if there is none. */
const char *gf_live_resource(size_t index);

/* The error that waits unread in the calling thread's last-error slot, or 0. It stays there. */
int gf_last_error(void);

enum gf_verify_checks {
    GF_VERIFY_FIRED = 1,      /* every armed rule has fired, and no spec was refused */
    GF_VERIFY_NO_LEAKS = 2,   /* what was acquired since the last reset has been released */
    GF_VERIFY_LAST_ERROR = 4, /* no error waits in the last-error slot */
    GF_VERIFY_ALL = 7
};

/* NULL if the chosen checks hold. Otherwise a text with one line for each problem. */
const char *gf_verify(unsigned checks);

/* Runs the statement that follows with call 1 of `functions` failing, then call 2, and so on, and
 * a last time with none failing. An error and options may follow, as in "@alloc:oom:stays". Each
 * round starts with no faults counted and no state left by the one before. `break` and `return` are
 * safe. A bad spec, or a loop in which no fault fired, ends the process with status 125. */
#define GF_FOR_EACH_FAULT(functions) GF_FOR_EACH_FAULT_(functions, GF_LOOP_NAME_(__LINE__))

/* The rest serves that macro, and bindings to other languages. */

struct gf_loop {
    const char *functions;
    const char *file;
    int line;
    uint64_t round; /* from 1 */
};

/* 1 to run the body, 0 when the loop is over, and -1 if it is wrong; see gf_error(). */
int gf_loop_step(struct gf_loop *loop);

/* However the loop is left. False if no fault ever fired in it; see gf_error(). */
bool gf_loop_finish(struct gf_loop *loop);

/* The same two, ending the process on an error. */
bool gf_loop_next(struct gf_loop *loop);
void gf_loop_end(struct gf_loop *loop);

#define GF_LOOP_NAME_(line) GF_LOOP_JOIN_(gf_loop_, line)
#define GF_LOOP_JOIN_(prefix, line) prefix##line
#define GF_LOOP_START_(functions) {(functions), __FILE__, __LINE__, 0}
#define GF_FOR_EACH_FAULT_(functions, loop)                                                        \
    for (__attribute__((cleanup(gf_loop_end))) struct gf_loop loop = GF_LOOP_START_(functions);    \
         gf_loop_next(&(loop));)

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
