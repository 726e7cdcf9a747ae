/* The flags of every command that runs a program many times and reports on it. */
#pragma once

#include "sweep/session.h"

/* Adds --budget, --timeout, --jobs, --shard, --ctest, --tests and --input, then the flags of
 * launch.h and report.h. */
void session_add_flags(GOptionContext *flags);

/* Reads them into `options`, prepares the report and starts catching interrupts. Returns the
 * commands to run or NULL after filling `err`. */
struct suite *session_prepare(char **command, struct session_options *options, struct error *err);

/* Reads the value of `flag`. A NULL `text` leaves `number` as it is. */
[[nodiscard]] bool flag_read_number(char *text, const char *flag, unsigned least, unsigned most,
                                    unsigned *number, struct error *err);

/* Puts `flag` before the message in `err`, and returns false. */
[[nodiscard]] bool flag_blame(const char *flag, struct error *err);
