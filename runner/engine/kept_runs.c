#include "engine/kept_runs.h"

#include <errno.h>
#include <string.h>

/* Its numbers, two times, five texts, the recordings and the files. */
#define OUTCOME_TYPE "(axddayayayayayaaya(ayay))"

// clang-format off
#define NUMBERS(X) \
    X(engine) X(exit_status) X(signal) X(test_verdict) X(timed_out) X(hang) X(ran_out_of_time) \
    X(needs_restart) X(refutes_forks) X(check_status) X(out_marks.work) X(out_marks.fault) \
    X(out_marks.is_cut) X(err_marks.work) X(err_marks.fault) X(err_marks.is_cut) \
    X(recordings->incomplete)
// clang-format on

static struct {
    char *folder;
    bool replays;
    GHashTable *counts; /* how often each run has been asked for */
    GError *failure;
} kept;

bool kept_runs_start(const char *folder, bool replays, struct error *err)
{
    if (replays ? !g_file_test(folder, G_FILE_TEST_IS_DIR)
                : g_mkdir_with_parents(folder, 0700) != 0)
        return error_set(err, "cannot use the folder %s: %s", folder, g_strerror(errno));
    kept.folder = g_canonicalize_filename(folder, nullptr);
    kept.replays = replays;
    kept.counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    return true;
}

static char *next_path(const struct batch *batch, const struct request *request)
{
    g_autofree char *variables = request->variables ? g_strjoinv(" ", request->variables) : nullptr;
    g_autofree char *key = g_strjoin("\n", batch->subject->test ? batch->subject->test : "",
                                     request->spec ? request->spec : "", variables, nullptr);
    char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, key, -1);
    unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(kept.counts, digest)) + 1;
    char *path = g_strdup_printf("%s/%s-%u", kept.folder, digest, count);

    g_hash_table_replace(kept.counts, digest, GUINT_TO_POINTER(count));
    return path;
}

static GVariant *variant_of_bytes(GBytes *bytes)
{
    return g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, bytes, true);
}

static GVariant *pack(const struct outcome *outcome)
{
#define VALUE(member) (int64_t)outcome->member,
    const int64_t numbers[] = {NUMBERS(VALUE)};
    GVariantBuilder recordings, files;
    GHashTableIter each;
    void *path, *bytes;

    g_variant_builder_init(&recordings, G_VARIANT_TYPE("aay"));
    g_variant_builder_init(&files, G_VARIANT_TYPE("a(ayay)"));
    for (unsigned index = 0; index < outcome->recordings->processes->len; index++)
        g_variant_builder_add_value(
            &recordings,
            variant_of_bytes(
                ((struct recording *)outcome->recordings->processes->pdata[index])->bytes));
    for (g_hash_table_iter_init(&each, outcome->files);
         g_hash_table_iter_next(&each, &path, &bytes);)
        g_variant_builder_add(&files, "(^ay@ay)", path, variant_of_bytes(bytes));
    return g_variant_ref_sink(g_variant_new(
        "(@axdd^ay^ay^ay^ay^ayaaya(ayay))",
        g_variant_new_fixed_array(G_VARIANT_TYPE_INT64, numbers, G_N_ELEMENTS(numbers),
                                  sizeof *numbers),
        outcome->duration_s, outcome->quiet_s, outcome->out, outcome->err, outcome->injector,
        outcome->excerpt, outcome->check_output ? outcome->check_output : "", &recordings, &files));
}

/* A copy, for its alignment. */
static GBytes *bytes_of_variant(GVariant *variant)
{
    return g_bytes_new(g_variant_get_data(variant), g_variant_get_size(variant));
}

static struct outcome *unpack(GVariant *packed)
{
    struct outcome *outcome = g_new0(struct outcome, 1);
    GPtrArray *processes = g_ptr_array_new_with_free_func((GDestroyNotify)recording_free);
    g_autoptr(GVariantIter) numbers = nullptr, recordings = nullptr, files = nullptr;
    GVariant *item;
    int64_t number;
    char *path;

    g_variant_get(packed, "(axdd^ay^ay^ay^ay^ayaaya(ayay))", &numbers, &outcome->duration_s,
                  &outcome->quiet_s, &outcome->out, &outcome->err, &outcome->injector,
                  &outcome->excerpt, &outcome->check_output, &recordings, &files);
    while (g_variant_iter_loop(recordings, "@ay", &item)) {
        g_autoptr(GBytes) bytes = bytes_of_variant(item);
        struct recording *recording = recording_parse(bytes);

        if (recording)
            g_ptr_array_add(processes, recording);
    }
    outcome->recordings = recordings_new(processes);
    outcome->files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    for (; g_variant_iter_next(files, "(^ay@ay)", &path, &item); g_variant_unref(item))
        g_hash_table_insert(outcome->files, path, bytes_of_variant(item));
#define READ(member) outcome->member = g_variant_iter_next(numbers, "x", &number) ? number : 0;
    NUMBERS(READ)
    return outcome;
}

static bool replay(const struct batch *batch, struct error *err)
{
    for (size_t index = 0; index < batch->count; index++) {
        const struct request *request = &batch->requests[index];
        g_autofree char *path = next_path(batch, request);
        g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, nullptr);

        /* A second run that the earlier judge did not ask for is taken to go as the first did. */
        if (!file) {
            g_strlcpy(strrchr(path, '-'), "-1", sizeof "-1");
            file = g_mapped_file_new(path, false, nullptr);
        }
        if (!file)
            return error_set(err, "--replay-runs: no run with FAULT_SPEC='%s' was kept in %s",
                             request->spec ? request->spec : "", kept.folder);

        g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
        g_autoptr(GVariant) packed =
            g_variant_new_from_bytes(G_VARIANT_TYPE(OUTCOME_TYPE), bytes, false);

        if (!batch->finished(request, unpack(packed), batch->data))
            break;
    }
    return true;
}

static bool keep(const struct request *request, struct outcome *outcome, void *data)
{
    const struct batch *batch = data;

    if (!outcome->was_cut_off && !kept.failure) {
        g_autofree char *path = next_path(batch, request);
        g_autoptr(GVariant) packed = pack(outcome);

        g_file_set_contents_full(path, g_variant_get_data(packed),
                                 (gssize)g_variant_get_size(packed), G_FILE_SET_CONTENTS_NONE, 0600,
                                 &kept.failure);
    }
    return batch->finished(request, outcome, batch->data) && !kept.failure;
}

bool kept_runs_through(const struct batch *batch, batch_runner *run, const void *data,
                       struct error *err)
{
    struct batch keeping = *batch;

    if (kept.replays)
        return replay(batch, err);
    keeping.finished = keep;
    keeping.data = (void *)batch;
    return run(kept.folder ? &keeping : batch, data, err) &&
           (!kept.failure || error_set(err, "--keep-runs: %s", kept.failure->message));
}

static bool restart(const struct batch *batch, const void *, struct error *err)
{
    return restart_engine_run(batch, err);
}

bool kept_runs_restart(const struct batch *batch, struct error *err)
{
    return kept_runs_through(batch, restart, nullptr, err);
}

static bool take_outcome(const struct request *, struct outcome *outcome, void *place)
{
    if (outcome->was_cut_off)
        outcome_free(outcome);
    else
        *(struct outcome **)place = outcome;
    return true;
}

bool kept_runs_restart_one(struct batch batch, const struct request *request,
                           struct outcome **outcome, struct error *err)
{
    *outcome = nullptr;
    batch.requests = request;
    batch.count = batch.jobs = 1;
    batch.finished = take_outcome;
    batch.data = (void *)outcome;
    return kept_runs_restart(&batch, err);
}
