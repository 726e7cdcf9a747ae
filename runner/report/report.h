/* What a command needs in order to report: the shared flags, and the exit status.
 */
#pragma once

#include "model/policy.h"
#include "report/summary.h"
#include <jansson.h>

enum file { FILE_JSON, FILE_JUNIT, FILE_SARIF, FILE_HTML, FILE_LCOV, FILE_ACCEPTED, FILE_COUNT };

/* Start with all zeros. */
struct report {
    char *paths[FILE_COUNT];
    char *accepted;
    char **fail_on;
    char *colour, *min_coverage;
    gboolean strict, verbose, allow_incomplete;

    /* Set by report_prepare(). */
    struct policy policy;
    struct demands demands;
    json_t *accepted_entries; /* of --accepted */
    json_t *replaced_entries; /* those now in the file of --write-accepted */
};

void report_add_flags(struct report *report, GOptionContext *context);

/* Checks those flags, reads the accepted findings and refuses paths that cannot be written. Call
 * it before any long work. */
[[nodiscard]] bool report_prepare(struct report *report, struct error *err);

/* The first path to be written that `matches`, or NULL. */
const char *report_find_output(const struct report *report,
                               bool (*matches)(const char *path, void *data), void *data);

/* Applies the flags to `sweep`, prints the terminal report and writes the files. Returns the exit
 * status (0, 1, or 128 plus the signal after an interrupt), or -1 after filling `err` if a file
 * could not be written or the result is incomplete. */
int report_finish(struct report *report, struct sweep *sweep, struct error *err);
