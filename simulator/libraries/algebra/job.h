/* A call of a library that computes, as work on a stream. */
#pragma once

#include "libraries/algebra/operand.h"
#include "request.h"
#include "state/queue.h"

struct job {
    struct work work;
    const struct function *function;
    struct context *context;
    struct method method;
    int64_t members; /* of the batch */
    struct operand inputs[SLOT_COUNT], outputs[SLOT_COUNT];
};

/* Loads the arithmetic, for which it leaves the monitor. False if the call is not to be computed,
 * because a real device holds the data. */
bool job_prepare(void);

/* One member, with alpha 1 and beta 0. */
struct job job_create(const struct request *request, enum algebra algebra);

/* Whether every operand has a type that is computed with. */
bool job_has_known_types(const struct job *job);

/* Gives it to the stream of the call's handle, and waits if a result goes to the host. Returns a
 * status of the call's library. */
int job_submit(const struct request *request, struct job *job);
