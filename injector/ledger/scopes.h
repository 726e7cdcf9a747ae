/* What the program has begun and must end: stream captures, NCCL groups and pushed contexts. */
#pragma once

#include "base/invocation.h"

/* After a call with TRAIT_FOLLOWED. An end that was attempted counts, whatever it answered. */
void scopes_note(const struct invocation *invocation, int status);

/* After a call of the driver that changes resources. A pop that was attempted counts too. */
void scopes_note_context(const struct invocation *invocation, int status);

/* Whether the capture that this thread ended last was into a graph that the program gave. */
bool scopes_capture_had_graph(void);

/* Counts one open capture of any thread as ended, and gives its stream. False if there is none. */
bool scopes_take_capture(uint64_t *stream);

/* Of the calling thread. */
unsigned scopes_group_depth(void);

/* The stream on which this thread began a capture, or 0. A library's call does not name it. */
uint64_t scopes_captured_stream(void);

/* Whether this thread has a group open, or any thread a capture. */
bool scopes_are_open(void);

/* There is one observer at most. `begun_at` is NULL unless sites are being taken. */
void scopes_observe(void (*observer)(const struct site *begun_at, bool has_ended));
