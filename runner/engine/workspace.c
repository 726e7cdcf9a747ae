#include "engine/workspace.h"

#include "engine/outcome.h"
#include "file_store.h"
#include "process/scratch.h"

#include <stdio.h>
#include <stdlib.h>

/* Of one run. The files past it have their digests kept. */
constexpr int KEPT_BYTES = 256 << 20;

/* Frameworks keep compiled kernels and downloads here, and let many processes share them. To put
 * them back would have every run compile again. */
static const char *const home_caches[] = {".nv", ".triton", ".cupy", ".ccache"};
static const char *const user_caches[] = {
    "torch", "torch_extensions", "triton", "huggingface", "jax",        "numba",     "pycuda",
    "vllm",  "flashinfer",       "warp",   "ccache",      "matplotlib", "fontconfig"};
static const char *const cache_variables[] = {
    "CUDA_CACHE_PATH", "TRITON_CACHE_DIR",         "CUPY_CACHE_DIR",
    "NUMBA_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR",  "TORCH_EXTENSIONS_DIR",
    "HF_HUB_CACHE",    "JAX_COMPILATION_CACHE_DIR"};

static char *real_path(const char *path)
{
    char real[PATH_MAX];

    return realpath(path, real) ? g_strdup(real) : g_canonicalize_filename(path, nullptr);
}

/* A cache that the command runs in is the user's folder after all. */
static void leave_alone(GString *setting, const char *directory, const char *base, const char *name)
{
    if (!base || !g_path_is_absolute(base))
        return;

    g_autofree char *real_base = real_path(base);
    g_autofree char *given = g_build_filename(real_base, name, nullptr);
    g_autofree char *cache = real_path(given);

    if (!g_str_has_prefix(directory, cache) && !strchr(cache, '\n'))
        g_string_append_printf(setting, "\n%s", cache);
}

static char *setting_for(const char *store, char **environment, const char *directory)
{
    const char *home = g_environ_getenv(environment, "HOME");
    const char *chosen = g_environ_getenv(environment, "XDG_CACHE_HOME");
    g_autofree char *caches = chosen ? g_strdup(chosen) : g_strconcat(home, "/.cache", nullptr);
    g_autofree char *inductor = g_strconcat("torchinductor_", g_get_user_name(), nullptr);
    g_autofree char *scratch = g_path_get_dirname(store);
    g_autofree char *here = real_path(directory ? directory : ".");
    GString *setting = g_string_new(store);

    g_string_append_printf(setting, "\n%s\n/proc\n/sys", scratch);
    for (size_t index = 0; index < G_N_ELEMENTS(home_caches); index++)
        leave_alone(setting, here, home, home_caches[index]);
    for (size_t index = 0; index < G_N_ELEMENTS(user_caches); index++)
        leave_alone(setting, here, caches, user_caches[index]);
    for (size_t index = 0; index < G_N_ELEMENTS(cache_variables); index++)
        leave_alone(setting, here, g_environ_getenv(environment, cache_variables[index]), nullptr);
    leave_alone(setting, here, g_get_tmp_dir(), inductor);
    return g_string_free(setting, false);
}

bool workspace_open(struct workspace *workspace, char **environment, const char *directory,
                    struct error *err)
{
    if (workspace->folder)
        return true;
    workspace->folder = scratch_make_store(err);
    if (!workspace->folder)
        return false;
    workspace->store = store_new(workspace->folder);
    workspace->setting = setting_for(workspace->folder, environment, directory);
    return true;
}

bool workspace_is_shared(struct workspace *workspace)
{
    return workspace->store && store_is_shared(workspace->store);
}

static GBytes *contents_of(const char *path, size_t *room)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, nullptr);
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    const char *bytes = file ? g_mapped_file_get_contents(file) : nullptr;

    if (size <= MIN(*room, OUTCOME_FILE_BYTES)) {
        *room -= size;
        return g_bytes_new(bytes, size);
    }

    char *digest = g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)bytes, size);

    return g_bytes_new_take(digest, strlen(digest));
}

GHashTable *workspace_read(struct workspace *workspace, const char *run, struct store *trial)
{
    GHashTable *files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    size_t room = KEPT_BYTES;

    store_list(workspace->store, file_store_key(run), paths);
    if (trial)
        store_list(trial, STORE_ALL_RUNS, paths);

    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(paths), (GCompareFunc)strcmp);

    for (const GList *each = sorted; each; each = each->next)
        g_hash_table_insert(files, g_strdup(each->data), contents_of(each->data, &room));
    return files;
}

bool workspace_keep_present(struct workspace *workspace, struct error *err)
{
    if (workspace->first_run_folder)
        return true;

    g_autofree char *folder = g_build_filename(workspace->folder, "first-run", nullptr);

    if (!store_copy_present(workspace->store, folder, err))
        return false;
    workspace->first_run_folder = g_steal_pointer(&folder);
    return true;
}

bool workspace_reset(struct workspace *workspace, const char *run, struct error *err)
{
    g_autofree char *mark = g_build_filename(workspace->folder, FILE_STORE_FAILED, nullptr);

    if (!store_put_back(workspace->store, run ? file_store_key(run) : STORE_ALL_RUNS, err) ||
        !input_end_run(&workspace->input, err))
        return false;
    return !g_file_test(mark, G_FILE_TEST_EXISTS) ||
           error_set(err,
                     "a file that the program was about to change could not be copied to %s, so "
                     "the run was stopped; make the file readable, or set TMPDIR to a place with "
                     "room for it",
                     g_get_tmp_dir());
}

static bool leave_as_first_run_did(const struct workspace *workspace, struct error *err)
{
    struct store *first_run = store_new(workspace->first_run_folder);
    bool is_left = store_put_back(first_run, STORE_ALL_RUNS, err);

    store_free(first_run);
    return is_left;
}

void workspace_close(struct workspace *workspace)
{
    struct error err;

    if (workspace->store) {
        if (store_put_back(workspace->store, STORE_ALL_RUNS, &err) &&
            (!workspace->first_run_folder || leave_as_first_run_did(workspace, &err)))
            scratch_remove(workspace->folder);
        else
            fprintf(stderr, "gpufault: %s\n", err.message);
        store_free(workspace->store);
    }
    input_clear(&workspace->input);
    g_free(workspace->first_run_folder);
    g_free(workspace->setting);
    g_free(workspace->folder);
}
