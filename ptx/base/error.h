#pragma once

#include "ptx.h"

/* Fills `err`, and returns false. */
[[gnu::format(printf, 3, 4)]] bool error_fill(struct ptx_error *err, enum ptx_problem problem,
                                              const char *format, ...);
