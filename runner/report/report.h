/* What a command needs in order to report: the shared flags, and the exit status.
 *
 * The flags are --json, --junit, --sarif, --html, --accepted, --write-accepted, --fail-on,
 * --strict, --verbose (-v) and --color. */
#pragma once

#include "model/model.h"

void report_add_flags(GOptionContext *context);

/* Checks those flags, reads the accepted findings and refuses paths that cannot be written. Call
 * it before any long work. */
[[nodiscard]] bool report_prepare(struct error *err);

/* The first path to be written that `matches`, or NULL. */
const char *report_find_output(bool (*matches)(const char *path, void *data), void *data);

/* Whether `trial` has anything that is a finding under --strict and --fail-on, and so is worth a
 * confirming run. The judge itself need not know those flags. */
bool report_trial_fails(const struct trial *trial);

/* Makes those findings now. report_finish() does so in any case. */
void report_apply_policy(struct trial *trial);

/* Applies the flags to `sweep`, prints the terminal report and writes the files. Returns the exit
 * status (0, 1, or 128 plus the signal after an interrupt), or -1 after filling `err` if a file
 * could not be written or nothing could be judged. */
int report_finish(struct sweep *sweep, struct error *err);
