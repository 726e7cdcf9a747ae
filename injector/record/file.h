/* The mapped file of a recording. Apart from recording_open(), all of it is free of locks and may
 * be used in a signal handler. */
#pragma once

#include "error.h"
#include "recording.h"

/* The header of this process's recording, or NULL while it has none. */
extern struct recording_header *_Atomic recording;

/* While it is set, this thread's system calls are ours and not the program's. */
extern thread_local bool recording_is_growing;

/* Makes a new file in `folder`, and sets `recording`. */
[[nodiscard]] bool recording_open(const char *folder, struct error *err);

/* For a forked trial, whose parent stands still: goes on in a new file in `folder`, which has only
 * the header and the modules. The earlier records can still be read. */
bool recording_reopen(const char *folder);

static inline bool recording_holds(const void *record)
{
    return (uintptr_t)record - (uintptr_t)recording < RECORDING_LIMIT_BYTES;
}

/* Adds a record like `record`. NULL if there is no room. */
void *recording_copy(const struct record *record);

/* For a forked child: leaves the file to the parent. */
void recording_detach(void);

/* Returns a zeroed record of at least `bytes`, which readers pass over until recording_commit().
 * Returns NULL, and marks the recording incomplete, if there is no room. */
void *recording_reserve(size_t bytes);

void recording_commit(struct record *record, enum record_type type);

/* `address` as module and offset. It records the module if that is new. */
struct recorded_frame recording_frame(uintptr_t address);
