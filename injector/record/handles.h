/* Notices a call that is given a bad handle: what a failed call left in its output, or a resource
 * that has been released. Also counts, at each site, the resources acquired there. */
#pragma once

#include "record/entries.h"

void handles_start(void);

/* Before the call, which may not survive a bad handle. */
void handles_check(const struct call *call, struct site_record *site);

/* After a call that failed with no fault in it. An address or NULL can be bad for one call and
 * good for another, so it counts only now that it has been refused. */
void handles_check_refused(const struct call *call, struct site_record *site, int code);

/* After a call that should have acquired something, and has failed. */
void handles_note_failed_output(const struct call *call, struct site_record *site);

/* After a call that succeeded. A handle that it gave out is good, whatever it once was. */
void handles_note_outputs(const struct call *call);
