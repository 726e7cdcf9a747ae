/* Where runs keep the earlier state of the files that they change, for the command to put back.
 *
 * A store is a folder. Before a run first changes a path, it saves that path's state there, unless
 * an earlier run has. It adds a change to the journal each time. Both happen under an flock() of
 * the journal. A state is saved under another name and then renamed, so it is whole or missing. */
#pragma once

#include "hash.h"

#include <inttypes.h>
#include <sys/stat.h>

/* The store's path, and then the folders that are not kept, each after a line end. */
#define FILE_STORE_VARIABLE "FAULT_FILES"
#define FILE_STORE_JOURNAL "journal"
#define FILE_STORE_FAILED "failed" /* exists if a state could not be saved; the run was stopped */
#define FILE_STATE_FORMAT "%016" PRIx64 /* the name of a state: file_store_key() of its path */

struct file_change {
    uint64_t path;     /* file_store_key() of it */
    uint64_t run;      /* and of the folder of the run's recordings */
    uint64_t in_trial; /* whether a trial that was forked from that run made it */
};

/* Followed by the path, and then by the contents of a regular file or the target of a link. */
struct file_state {
    struct stat status; /* all zeros if there was no such file */
    uint32_t path_bytes;
};

static inline uint64_t file_store_key(const char *path)
{
    return hash_text(0, path);
}

/* A file that has no name is kept by way of a descriptor: /proc/PID/fd/N. */
static inline bool file_path_is_descriptor(const char *path)
{
    return __builtin_strncmp(path, "/proc/", sizeof "/proc") == 0;
}
