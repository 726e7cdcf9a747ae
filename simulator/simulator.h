/* The simulated device. It keeps state and gives hardware's answers, and knows nothing of faults.
 * Every function here is thread-safe and fork-safe. */
#pragma once

#include "call.h"

constexpr int SIMULATOR_MAX_DEVICES = 64;

/* Called once, before any call, and possibly before constructors have run. Must be cheap. */
void simulator_start(unsigned device_count, bool runs_kernels);

/* Says which runtime a copy is, since CUDA 12 gives some errors other codes. 13 unless told. */
void simulator_note_runtime(unsigned copy, enum cuda_version version);

enum simulator_answer {
    SIMULATOR_ANSWERED,   /* `result` is what the function returns */
    SIMULATOR_UNMODELLED, /* `result` is the library's "not supported"; the caller says so */
    SIMULATOR_DECLINED,   /* the vendor's own code needs no device for this: run it */
};

/* Does what a device would do for `call`. */
enum simulator_answer simulator_call(const struct call *call, uint64_t *result);

/* What the user must be told, beyond a call's status. */
struct simulator_remark {
    enum {
        REMARK_UNCOMPUTED, /* the call gave the program a value that nothing computed */
        REMARK_KERNEL_FAULT,
        REMARK_BAD_CODE, /* the call failed because a module cannot be read */
    } kind;
    char text[400]; /* the cause; or the kernel and the address */
};

/* After a call: takes the remark that it made on this thread. False if it made none. */
bool simulator_take_remark(struct simulator_remark *remark);

/* Taking over from a real device, in the forked child of a process that used one.
 *
 * After simulator_start(), call simulator_adopt_thread() once, then tell of everything that is
 * live. After each simulator_call(), ask simulator_missed_data(). */

/* Makes `device` current on the calling thread, and starts watching for missed data. */
void simulator_adopt_thread(int device);

struct simulator_resource {
    enum resource_kind kind;
    uint64_t handle; /* or address */
    uint64_t size_bytes;
    int device;
    bool managed;
};

/* Tells of a resource that the real device made. Device memory is never touched at its address.
 * What is left out, or cannot be adopted, counts as missed data when a call uses it. */
void simulator_adopt(const struct simulator_resource *resource);

/* NULL, or the first function whose answer may differ from the real device's: it read device
 * memory, asked about the card or a library's state, used something unknown, or failed. */
const char *simulator_missed_data(void);
