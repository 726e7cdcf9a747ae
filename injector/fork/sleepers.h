/* The parent's other threads, which a forked trial does not have. It can do without one that sleeps
 * until it is woken, for as long as it wakes none. */
#pragma once

#include <stdint.h>

/* In the parent. False unless every other thread is such a sleeper, or is the driver's. */
bool sleepers_list(void);

bool sleepers_exist(void);

/* Whether one sleeps on this futex. */
bool sleepers_wait_on(uintptr_t address);
