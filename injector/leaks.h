/* Describes the resources that are still live. */
#pragma once

#include "ledger/ledger.h"

enum { LEAK_TEXT_BYTES = 512 };

/* How many live resources were acquired after `order`. One whose release failed is not counted. */
size_t leaks_count(uint64_t order);

/* Describes the `index`th of those. False if there are fewer. */
bool leaks_describe(uint64_t order, size_t index, char text[LEAK_TEXT_BYTES]);

/* Names them all on stderr, and returns whether there were any. */
bool leaks_say(void);
