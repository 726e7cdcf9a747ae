/* Values that nothing computed, because a kernel or a library function was not run.
 *
 * Device memory that such work could have written is marked. A copy reads zeros from it, and work
 * that needs it is not run either. Memory that the host can address cannot be watched, and holds
 * the program's inputs too, so it is left alone and announced at once. */
#pragma once

#include "state/blocks.h"

enum reason {
    REASON_SWITCHED_OFF,
    REASON_NO_PTX,
    REASON_INSTRUCTION,
    REASON_BUDGET,
    REASON_LIBRARY,
    REASON_COUNT
};

struct cause {
    enum reason reason;
    char text[280];
};

/* It lives as long as the process. */
[[gnu::format(printf, 2, 3)]] const struct cause *cause_of(enum reason reason, const char *format,
                                                           ...);

/* Tell the user, once for each reason, that the program has got zeros, or memory left as it was. */
void uncomputed_announce_read(const struct cause *cause);
void uncomputed_announce_left(const struct cause *cause);

/* Marks each allocation that a word of `bytes` points into, and those that they point into. */
void uncomputed_mark_reachable(const void *bytes, size_t size, const struct cause *cause);

/* For work of which nothing is known. */
void uncomputed_mark_all(const struct cause *cause);
