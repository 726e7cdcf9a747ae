/* What a wrapper, such as `sh -c`, `timeout` or `cmake -P`, makes of the program's end. A forked
 * trial ends unseen by it, so the first trial of each kind of ending is restarted, and shows that
 * for the others of its kind. */
#pragma once

#include "engine/baseline.h"

/* Names the kind of a forked trial's ending. Free it with g_free(). */
char *wrapper_kind_of(const struct outcome *forked, const struct baseline *baseline);

/* One trial, run both ways. */
struct wrapper_sample {
    const struct outcome *forked, *restarted;
};

/* Makes `forked`, of the sample's kind, end as a restart would. False if the sample does not show
 * how that is. */
[[nodiscard]] bool wrapper_apply(const struct subject *subject, struct wrapper_sample sample,
                                 struct outcome *forked);
