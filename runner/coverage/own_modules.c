#include "coverage/own_modules.h"

#include "model/intern.h"

#include <stdlib.h>
#include <string.h>

struct listing {
    struct symbols *symbols;
    GPtrArray *paths;
    GHashTable *seen;  /* real paths */
    GHashTable *names; /* a real path, to the path that stacks have for it, which may be a link */
};

static void listing_add(struct listing *listing, const char *path);

/* A library in which no run made a GPU call is in no stack, and is the one that matters most. */
static void add_libraries(struct listing *listing, const char *path)
{
    const char *command[] = {"ldd", path, nullptr};
    g_autofree char *text = nullptr;

    g_spawn_sync(nullptr, (char **)command, nullptr,
                 G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, nullptr, nullptr, &text, nullptr,
                 nullptr, nullptr);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        char *start = strchr(line, '/'), *end = g_strrstr(line, " (0x");

        if (start && end && start < end) {
            *end = '\0';
            listing_add(listing, start);
        }
    }
}

static void listing_add(struct listing *listing, const char *path)
{
    g_autofree char *real = realpath(path, nullptr);

    if (!real || !g_hash_table_add(listing->seen, (void *)intern(real)))
        return;
    if (g_hash_table_contains(listing->names, real))
        path = g_hash_table_lookup(listing->names, real);
    if (!module_has_lines(symbols_module(listing->symbols, path)))
        return;
    add_libraries(listing, real);
    g_ptr_array_add(listing->paths, (void *)intern(path));
}

GPtrArray *own_modules_list(struct symbols *symbols, const struct sweep *sweep)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GList) known = symbols_paths(symbols);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, free, nullptr);
    struct listing listing = {symbols, g_ptr_array_new(), seen, names};

    for (const GList *path = known; path; path = path->next) {
        char *real = realpath(path->data, nullptr);

        if (real)
            g_hash_table_insert(names, real, path->data);
    }

    for (const GList *path = known; path; path = path->next)
        listing_add(&listing, path->data);
    for (unsigned i = 0; i < sweep->clean_runs->len; i++) {
        const struct clean_run *run = sweep->clean_runs->pdata[i];

        if (run->command && run->command[0] && g_path_is_absolute(run->command[0]))
            listing_add(&listing, run->command[0]);
    }
    return listing.paths;
}
