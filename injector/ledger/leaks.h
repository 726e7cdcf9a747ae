/* Describes the resources that are still live. */
#pragma once

#include "ledger/ledger.h"

constexpr int LEAK_TEXT_BYTES = 512;

/* Describes what ledger_find_leak() finds. False if that is nothing. */
bool leaks_describe(uint64_t order, size_t index, char text[LEAK_TEXT_BYTES]);

/* Names them all on stderr, and returns whether there were any. */
bool leaks_say(void);
