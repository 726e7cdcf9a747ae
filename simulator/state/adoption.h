/* Watches for answers that only the real device could give, once the simulator has taken over. */
#pragma once

#include "catalog.h"

void adoption_begin(void);
bool adoption_has_begun(void);

/* Notes that the call in progress needs the real device. Does nothing before adoption_begin(). */
void adoption_miss(void);

/* Names `function` as the cause, if it is the first call to end after a miss. */
void adoption_blame(const struct function *function);
