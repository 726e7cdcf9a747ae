/* The command's end of file_store.h: which files runs have changed, and putting them back. */
#pragma once

#include "error.h"

#include <glib.h>
#include <stdint.h>

/* Stands for every run, where a run's file_store_key() is asked for. */
constexpr int STORE_ALL_RUNS = 0;

struct store;

/* `folder` need not exist yet. Freeing a store leaves the files as they are. */
struct store *store_new(const char *folder);
void store_free(struct store *store);

/* Whether runs get in each other's way: one has changed a file that was there before it, or two
 * have used one name. */
bool store_is_shared(struct store *store);

/* Adds to the set `paths` the regular files that `run` has created or changed. A run's forked
 * trials do not count. The paths last as long as the store. */
void store_list(struct store *store, uint64_t run, GHashTable *paths);

/* Gives the paths of `run`, and of its forked trials, their saved state. */
[[nodiscard]] bool store_put_back(struct store *store, uint64_t run, struct error *err);

/* Makes a store in `folder` that has the present state of every path of `store`. */
[[nodiscard]] bool store_copy_present(struct store *store, const char *folder, struct error *err);
