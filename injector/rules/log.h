/* FAULT_LOG: one line of JSON for each fault. */
#pragma once

#include "rules/live_rule.h"

/* Checks that the file can be appended to, and remembers where it is. */
[[nodiscard]] bool log_open(const char *path, struct error *err);

/* Does nothing without a log. Stops the process if the line cannot be written, because a log that
 * lacks a fault would replay wrongly. */
void log_fault(const struct live_rule *live, struct invocation *invocation,
               const struct fault *fault);
