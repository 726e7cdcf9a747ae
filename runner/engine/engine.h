/* How runs are started. An engine is given a whole batch, and hands over each outcome as that run
 * ends, in any order. It neither plans nor judges. */
#pragma once

#include "engine/subject.h"
#include "engine/watchdog.h"

/* One run that is asked for. */
struct request {
    const char *spec; /* FAULT_SPEC; NULL for a clean run */
    char **variables; /* more NAME=VALUE for its environment; may be NULL */
    void *data;       /* the caller's own */
};

struct batch {
    const struct subject *subject;
    const struct request *requests;
    size_t count;
    unsigned jobs; /* how many may run at once */
    struct time_limits limits;
    int64_t deadline_us; /* by g_get_monotonic_time(); runs are cut off then. 0 for none */

    /* Takes over `outcome`. Returns whether further runs should be started. */
    bool (*finished)(const struct request *request, struct outcome *outcome, void *data);
    void *data;
};

/* Starts a fresh process for each request. Runs that had not started at an interrupt or at the
 * deadline get no outcome. Fails if the command cannot start. */
[[nodiscard]] bool restart_engine_run(const struct batch *batch, struct error *err);

/* Runs a batch of one request that has no `finished`. Sets `*outcome`, to NULL if it was cut off.
 */
[[nodiscard]] bool restart_engine_run_one(struct batch batch, const struct request *request,
                                          struct outcome **outcome, struct error *err);

/* Whether an interrupt has come, or `deadline_us` has passed. */
bool engine_must_stop(int64_t deadline_us);
