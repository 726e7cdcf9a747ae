/* Tells a run that hangs from one that is slow.
 *
 * Progress is work put on the device, or a new site. A run that has made none is given up on soon
 * if it plainly cannot go on, and otherwise much later. Both limits grow with the longest time that
 * the clean run went without progress. */
#pragma once

#include "process/process.h"
#include "sweep/outcome.h"

/* With all zeros, a run may take as long as it likes. */
struct patience {
    double stuck_s;          /* for a run that is deadlocked, or repeats a call that fails */
    double quiet_s;          /* for any other that makes no progress */
    uint64_t progress_limit; /* more than this is taken for an endless loop, */
    double overtime_s;       /* which gets this much longer */
};

/* `timeout_s`, unless it is 0, replaces the time that a quiet run is given. */
struct patience patience_for(const struct outcome *clean, double timeout_s);

struct patience patience_doubled(struct patience patience);

/* Start with `folder` and `patience`, and zeros. */
struct watchdog {
    const char *folder; /* of the run's recordings */
    struct patience patience;
    double timeout_s; /* for the whole run; 0 for none */

    bool timed_out;
    enum hang hang;
    double longest_quiet_s;

    struct pulse at_progress, at_look;
    double progress_s, look_s, cpu_at_look_s;
    bool seemed_stuck;
};

/* Call it regularly. It kills a hung `process`, after its threads have written down their stacks.
 */
void watchdog_poll(struct watchdog *watchdog, struct process *process);
