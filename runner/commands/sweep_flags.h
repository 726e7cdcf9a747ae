/* The flags of every command that runs a program many times and reports on it. */
#pragma once

#include "sweep/sweep.h"

/* Adds them, and then the flags of launch.h and report.h. */
void sweep_flags_add(GOptionContext *flags);

/* Reads them into `options`, prepares the report and starts catching interrupts. Returns the
 * commands to run or NULL after filling `err`. */
struct suite *sweep_flags_read(char **command, struct sweep_options *options, struct error *err);

/* Writes the reports that the flags ask for, and frees both. Returns as report_finish() does. */
int sweep_flags_report(struct suite *suite, struct sweep *sweep, bool has_run, struct error *err);

/* Reads the value of `flag`. A NULL `text` leaves `number` as it is. */
[[nodiscard]] bool flag_read_number(char *text, const char *flag, unsigned least, unsigned most,
                                    unsigned *number, struct error *err);

/* Puts `flag` before the message in `err`, and returns false. */
[[nodiscard]] bool flag_blame(const char *flag, struct error *err);
