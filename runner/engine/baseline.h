/* How a command behaves with no fault. It is run twice, to learn what varies by itself. */
#pragma once

#include "engine/engine.h"
#include "engine/results.h"

struct baseline {
    struct outcome *clean;
    struct outcome *again; /* the second run; `clean` itself if there was none */
    GPtrArray *runs;       /* those two, and later ones that are only compared for their results */
    struct results *results;
    const struct expectations *expectations;
    bool passes_by_expression; /* CTest passes it only if it prints the right thing */
};

/* Takes over both outcomes. `again` may be NULL. */
struct baseline *baseline_new(struct outcome *clean, struct outcome *again,
                              const struct expectations *expectations);
void baseline_free(struct baseline *baseline);

/* Takes over `run`, in which no call failed. What differs in it is no longer a result. There
 * must be fewer than RUN_LIMIT so far. */
void baseline_add_run(struct baseline *baseline, struct outcome *run);

/* Makes the clean runs. Sets `*baseline`, to NULL if they were cut off. */
[[nodiscard]] bool baseline_take(const struct subject *subject,
                                 const struct expectations *expectations, int64_t deadline_us,
                                 struct baseline **baseline, struct error *err);

/* Adds the clean run to `sweep`, with the gaps that it shows. */
void baseline_report(const struct baseline *baseline, const struct subject *subject,
                     struct sweep *sweep);

/* The clean run's total for a site of a trial's `process`, or NULL if it never came there. */
const struct site_total *baseline_total(const struct baseline *baseline,
                                        const struct recording *process, uint64_t site);

/* Whether both clean runs made the same number of calls at a site of the first. */
bool baseline_is_steady_at(const struct baseline *baseline, const struct site_total *total);

/* Whether the clean run had an event of `kind` at a site of a trial's `process`. */
bool baseline_has_event(const struct baseline *baseline, const struct recording *process,
                        uint64_t site, enum event_kind kind);

/* Whether the stacks show that a trial's `process` exited where no process of the clean run did. */
bool baseline_exits_elsewhere(const struct baseline *baseline, const struct recording *process);
