/* What the device has to tell the user. */
#pragma once

#include "simulator.h"

/* The calling thread's current call takes it. If the work runs between calls, the next one does. */
[[gnu::format(printf, 2, 3)]] void remark_make(int kind, const char *format, ...);
