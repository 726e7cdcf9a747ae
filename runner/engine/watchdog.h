/* Tells a run that hangs from one that is slow.
 *
 * Progress is work put on the device, or a new site. A run that has made none is given up on soon
 * if it is proven that it cannot go on. Any other runs out of time much later. Both limits grow
 * with the longest time that the clean run went without progress. */
#pragma once

#include "engine/outcome.h"
#include "process/process.h"

/* With all zeros, a run may take as long as it likes. */
struct time_limits {
    double stuck_s;          /* for a run that is deadlocked, or repeats a call that fails */
    double quiet_s;          /* for any other that makes no progress */
    uint64_t progress_limit; /* more than this is taken for an endless loop, */
    double overtime_s;       /* which gets this much longer */
    uint64_t failure_limit;  /* so many failed calls with no progress are an endless retry */
};

/* `timeout_s`, unless it is 0, replaces the time that a quiet run is given. */
struct time_limits time_limits_for(const struct outcome *clean, double timeout_s);

struct time_limits time_limits_doubled(struct time_limits limits);

/* Start with `folder` and `limits`, and zeros. */
struct watchdog {
    const char *folder; /* of the run's recordings */
    struct time_limits limits;
    double timeout_s; /* for the whole run; 0 for none */

    bool timed_out;
    enum hang hang;
    bool is_proven; /* that it would never have ended */
    double longest_quiet_s, longest_later_quiet_s;

    struct pulse at_progress, at_look;
    uint64_t printed_at_look;
    double progress_s, look_s, cpu_at_look_s;
    bool seemed_stuck;
};

/* Call it regularly. It kills a hung `process`, after its threads have written down their stacks.
 */
void watchdog_poll(struct watchdog *watchdog, struct process *process);
