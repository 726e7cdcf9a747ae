/* The descriptors that connect gpufault with one child and its reaper. */
#pragma once

#include "error.h"
#include "process/reaper.h"

enum channel { CHANNEL_OUT, CHANNEL_ERR, CHANNEL_NEWS, CHANNEL_COUNT };

/* Opens our reading ends and the reaper's ends. `input` is a path, or NULL for none. On failure
 * fills `err` and leaves nothing open. */
[[nodiscard]] bool channels_open(const char *input, int ours[CHANNEL_COUNT],
                                 struct reaper_descriptors *theirs, struct error *err);

void channels_close_ours(const int ours[CHANNEL_COUNT]);
void channels_close_theirs(const struct reaper_descriptors *theirs);
