/* One path of a store (see file_store.h), and the steps that give it its saved state again. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <sys/stat.h>

struct saved_file {
    char *path;
    char *state;        /* the file that holds it */
    struct stat saved;  /* all zeros if there was no such file */
    struct stat intact; /* as it was when last known to have the saved contents */
    uint64_t key;
    uint64_t run;   /* the first that changed it */
    unsigned order; /* of its first change */
};

/* NULL if `store` has no such state. */
struct saved_file *saved_file_read(const char *store, uint64_t key);
void saved_file_free(struct saved_file *file);

/* Saves the present state of `path` in `store`, as a run would. */
[[nodiscard]] bool saved_file_write(const char *store, const char *path);

/* Fills `status` as it is now, with zeros if there is no such file. Returns whether it differs. */
bool saved_file_has_changed(const struct saved_file *file, struct stat *status);

/* Puts back an array of them, which it reorders. Returns one that failed, with errno set, or NULL.
 */
const struct saved_file *saved_files_put_back(GPtrArray *files);
