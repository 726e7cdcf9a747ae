#include "process/store.h"

#include "file_store.h"
#include "process/saved_file.h"

#include <errno.h>
#include <stdio.h>

struct store {
    char *folder;
    long journal_bytes; /* that have been read */
    GHashTable *files;  /* key -> struct saved_file */
    GHashTable *runs;   /* run -> table of its files -> whether it changed one by itself */
    bool is_shared;
};

struct store *store_new(const char *folder)
{
    struct store *store = g_new0(struct store, 1);

    store->folder = g_strdup(folder);
    store->files =
        g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)saved_file_free);
    store->runs =
        g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)g_hash_table_unref);
    return store;
}

void store_free(struct store *store)
{
    g_hash_table_unref(store->runs);
    g_hash_table_unref(store->files);
    g_free(store->folder);
    g_free(store);
}

static void add_to_run(struct store *store, uint64_t run, struct saved_file *file, bool by_itself)
{
    GHashTable *files = g_hash_table_lookup(store->runs, GSIZE_TO_POINTER(run));

    if (!files)
        g_hash_table_insert(store->runs, GSIZE_TO_POINTER(run),
                            files = g_hash_table_new(nullptr, nullptr));
    if (by_itself || !g_hash_table_contains(files, file))
        g_hash_table_insert(files, file, GINT_TO_POINTER(by_itself));
}

static void take_change(struct store *store, const struct file_change *change)
{
    struct saved_file *file = g_hash_table_lookup(store->files, GSIZE_TO_POINTER(change->path));

    if (!file) {
        file = saved_file_read(store->folder, change->path);
        if (!file)
            return;
        file->run = change->run;
        file->order = g_hash_table_size(store->files);
        g_hash_table_insert(store->files, GSIZE_TO_POINTER(change->path), file);
    }
    store->is_shared |= file->saved.st_mode || file->run != change->run;
    add_to_run(store, change->run, file, !change->in_trial);
    add_to_run(store, STORE_ALL_RUNS, file, true);
}

static FILE *open_journal(const char *folder, const char *mode)
{
    g_autofree char *path = g_build_filename(folder, FILE_STORE_JOURNAL, nullptr);

    return fopen(path, mode);
}

static void read_journal(struct store *store)
{
    FILE *journal = open_journal(store->folder, "re");
    struct file_change change;

    if (!journal)
        return;
    fseek(journal, store->journal_bytes, SEEK_SET);
    for (; fread(&change, sizeof change, 1, journal) == 1; store->journal_bytes += sizeof change)
        take_change(store, &change);
    fclose(journal);
}

bool store_is_shared(struct store *store)
{
    read_journal(store);
    return store->is_shared;
}

static GPtrArray *files_of(struct store *store, uint64_t run, bool with_trials)
{
    GPtrArray *files = g_ptr_array_new();
    GHashTableIter each;
    void *file, *by_itself;

    read_journal(store);

    GHashTable *table = g_hash_table_lookup(store->runs, GSIZE_TO_POINTER(run));

    if (table)
        for (g_hash_table_iter_init(&each, table);
             g_hash_table_iter_next(&each, &file, &by_itself);)
            if (by_itself || with_trials)
                g_ptr_array_add(files, file);
    return files;
}

void store_list(struct store *store, uint64_t run, GHashTable *paths)
{
    g_autoptr(GPtrArray) files = files_of(store, run, false);
    struct stat now;

    for (unsigned index = 0; index < files->len; index++) {
        const struct saved_file *file = files->pdata[index];

        if (saved_file_has_changed(file, &now) && S_ISREG(now.st_mode) &&
            !file_path_is_descriptor(file->path))
            g_hash_table_add(paths, file->path);
    }
}

bool store_put_back(struct store *store, uint64_t run, struct error *err)
{
    g_autoptr(GPtrArray) files = files_of(store, run, true);
    const struct saved_file *failed = saved_files_put_back(files);

    g_hash_table_remove(store->runs, GSIZE_TO_POINTER(run));
    if (!failed)
        return true;

    int failure = errno;

    /* It is tried again when the store is given up. */
    add_to_run(store, STORE_ALL_RUNS, (struct saved_file *)failed, true);
    error_set(err, "cannot put back %s, which a run has changed: %s", failed->path,
              g_strerror(failure));
    if (S_ISREG(failed->saved.st_mode)) {
        struct error cause = *err;

        error_set(err, "%s; its contents are the last %jd bytes of %s", cause.message,
                  (intmax_t)failed->saved.st_size, failed->state);
    }
    return false;
}

bool store_copy_present(struct store *store, const char *folder, struct error *err)
{
    g_autoptr(GPtrArray) files = files_of(store, STORE_ALL_RUNS, true);
    FILE *journal = mkdir(folder, 0700) == 0 ? open_journal(folder, "we") : nullptr;
    bool is_copied = journal != nullptr;

    for (unsigned index = 0; is_copied && index < files->len; index++) {
        const struct saved_file *file = files->pdata[index];

        is_copied = saved_file_write(folder, file->path) &&
                    fwrite(&(struct file_change){.path = file->key}, sizeof(struct file_change), 1,
                           journal) == 1;
    }
    is_copied &= journal && fclose(journal) == 0;
    return is_copied || error_set(err, "cannot copy the files that the clean run wrote to %s: %s",
                                  folder, g_strerror(errno));
}
