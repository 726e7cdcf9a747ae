/* What the program has begun and must end: stream captures and NCCL groups. */
#pragma once

#include "base/invocation.h"

/* After a call with TRAIT_FOLLOWED. An end that was attempted counts, whatever it answered. */
void scopes_note(const struct invocation *invocation, int status);

/* Of the calling thread. */
unsigned scopes_group_depth(void);

/* The stream on which this thread began a capture, or 0. A library's call does not name it. */
uint64_t scopes_captured_stream(void);

/* Whether this thread has a group open, or any thread a capture. */
bool scopes_are_open(void);

/* There is one observer at most. `begun_at` is NULL unless sites are being taken. */
void scopes_observe(void (*observer)(const struct site *begun_at, bool has_ended));
