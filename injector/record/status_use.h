/* What the code around a failed call does with its status, as an event records it. */
#pragma once

#include "recording.h"
#include "stack/site.h"

/* Sets the STATUS_* bits of `detail`, `dropping_frames` and `passing_frames`. */
void status_use_describe(const struct site *site, struct event_record *event);

/* The outermost frame of `site`, from 1, whose call may be in a loop; 0 if there is none. */
unsigned status_use_outermost_loop(const struct site *site);
