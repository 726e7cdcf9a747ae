/* The injector's locks, in the order in which a thread may take them. The loader's own comes before
 * all of them, and no vendor function is called under any. They are all held across fork(). */
#pragma once

enum lock {
    LOCK_FIRST_CALL, /* setting the process up for its first GPU call */
    LOCK_ROUTES,     /* the modules, the set of rules, and the routes that follow from them */
    LOCK_HISTORY,
    LOCK_STALLS, /* NCCL faults that last */
    LOCK_LEDGER, /* resources and captures */
    LOCK_COUNT
};

void lock_take(enum lock lock);
void lock_release(enum lock lock);

void locks_take_all(void);
void locks_release_all(void);
