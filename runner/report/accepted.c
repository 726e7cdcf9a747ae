#include "report/accepted.h"

#include "report/fingerprint.h"

#include <string.h>

/* The findings, or the unjudged trials, of one sweep that have one fingerprint. */
struct likeness {
    json_t *fingerprint;
    GHashTable *instances; /* the places, each with its cause */
    GPtrArray *marks;      /* bool *: the `accepted` of each */
    size_t allowed;        /* how many places the entries accept */
};

struct index {
    GPtrArray *likenesses;
    GHashTable *by_call; /* a key without kind and cause, to an array of likenesses */
    GHashTable *files;   /* the names of those in which the sweep saw GPU calls */
    bool covers_all;
};

static const char *part_of(const json_t *fingerprint, const char *name)
{
    const char *text = json_string_value(json_object_get(fingerprint, name));

    return text ? text : "";
}

static json_int_t entry_count(const json_t *entry)
{
    return MAX(json_integer_value(json_object_get(entry, "count")), 1);
}

static void likeness_free(void *item)
{
    struct likeness *likeness = item;

    json_decref(likeness->fingerprint);
    g_hash_table_unref(likeness->instances);
    g_ptr_array_unref(likeness->marks);
    g_free(likeness);
}

/* Where a finding's source cannot be read, names alone must do. */
static unsigned unknown_parts(const json_t *fingerprint)
{
    return json_object_get(fingerprint, "source") ? 0 : KEY_SOURCE;
}

static bool is_same(const json_t *entry, const struct likeness *likeness)
{
    g_autofree char *left = fingerprint_key(entry, unknown_parts(likeness->fingerprint));
    g_autofree char *right =
        fingerprint_key(likeness->fingerprint, unknown_parts(likeness->fingerprint));

    return strcmp(left, right) == 0;
}

static bool is_among(const char *kind, const char *list)
{
    g_auto(GStrv) kinds = g_strsplit(list, " ", -1);

    return g_strv_contains((const char *const *)kinds, kind);
}

/* The judge that wrote version 1 gave some defects another kind, and no cause or another. */
static bool is_successor(const json_t *entry, const struct likeness *likeness)
{
    static const char *const successors[][2] = {
        {"ignored exit-zero silent",
         "ignored exit-zero silent changed-result lasting-damage dead-retry unproven"},
        {"crashed bad-handle terminated hung stale-error misreported", "ignored"},
        {"hung", "dead-retry inconclusive"},
        {"stale-error", "lasting-damage"},
    };
    const char *old = part_of(entry, "kind"), *now = part_of(likeness->fingerprint, "kind");

    if (json_integer_value(json_object_get(entry, "version")) != 1)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(successors); i++)
        if (is_among(old, successors[i][0]) && is_among(now, successors[i][1]))
            return true;
    /* A leak's cause says which resource it is, and another resource is another leak. */
    return strcmp(old, now) == 0 && (strcmp(old, "leak") != 0 || !json_object_get(entry, "cause"));
}

static void index_add(struct index *index, const struct trial *trial, const struct finding *finding,
                      bool *mark)
{
    json_auto_t *fingerprint = fingerprint_of(trial, finding);
    g_autofree char *key = fingerprint_key(fingerprint, KEY_KIND | unknown_parts(fingerprint));
    GPtrArray *alike = g_hash_table_lookup(index->by_call, key);
    struct likeness *likeness = nullptr;

    if (!alike)
        g_hash_table_insert(index->by_call, g_steal_pointer(&key), alike = g_ptr_array_new());
    for (unsigned i = 0; i < alike->len && !likeness; i++)
        likeness = is_same(fingerprint, alike->pdata[i]) ? alike->pdata[i] : nullptr;
    if (!likeness) {
        likeness = g_new(struct likeness, 1);
        *likeness =
            (struct likeness){json_incref(fingerprint),
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr),
                              .marks = g_ptr_array_new()};
        g_ptr_array_add(index->likenesses, likeness);
        g_ptr_array_add(alike, likeness);
    }
    g_hash_table_add(likeness->instances, fingerprint_instance(trial, finding));
    g_ptr_array_add(likeness->marks, mark);
}

static void index_add_file(struct index *index, const GPtrArray *stack)
{
    const struct frame *frame = stack_user_frame(stack);

    if (frame)
        g_hash_table_add(index->files,
                         frame->file ? g_path_get_basename(frame->file) : g_strdup(""));
}

static struct index index_new(const struct sweep *sweep)
{
    struct index index = {
        g_ptr_array_new_with_free_func(likeness_free),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr), sweep_covers_all(sweep)};

    for (unsigned i = 0; i < sweep->sites->len; i++)
        index_add_file(&index, ((const struct site *)sweep->sites->pdata[i])->stack);
    for (unsigned t = 0; t < sweep->trials->len; t++) {
        struct trial *trial = sweep->trials->pdata[t];

        index_add_file(&index, trial->stack);
        for (unsigned i = 0; i < trial->findings->len; i++) {
            struct finding *finding = trial->findings->pdata[i];

            index_add(&index, trial, finding, &finding->accepted);
        }
        if (!trial_was_judged(trial) &&
            (sweep->mode == MODE_SWEEP || trial->verdict != VERDICT_NOT_REACHED))
            index_add(&index, trial, nullptr, &trial->accepted);
    }
    return index;
}

static void index_clear(struct index *index)
{
    g_hash_table_unref(index->files);
    g_hash_table_unref(index->by_call);
    g_ptr_array_unref(index->likenesses);
}

/* The likenesses that `entry` accepts. */
static GPtrArray *index_find(const struct index *index, const json_t *entry)
{
    GPtrArray *found = g_ptr_array_new();

    for (unsigned unknown = 0; unknown <= KEY_SOURCE && found->len == 0; unknown += KEY_SOURCE) {
        g_autofree char *key = fingerprint_key(entry, KEY_KIND | unknown);
        const GPtrArray *alike = g_hash_table_lookup(index->by_call, key);

        for (unsigned i = 0; alike && i < alike->len; i++)
            if (is_same(entry, alike->pdata[i]) || is_successor(entry, alike->pdata[i]))
                g_ptr_array_add(found, alike->pdata[i]);
    }
    return found;
}

/* Whether the sweep would have seen `entry`. One file may serve the sweeps of several programs. */
static bool index_covers(const struct index *index, const json_t *entry)
{
    return index->covers_all && g_hash_table_contains(index->files, part_of(entry, "file"));
}

unsigned accepted_mark(const json_t *entries, struct sweep *sweep)
{
    struct index index = index_new(sweep);
    unsigned fixed = 0;

    for (size_t e = 0; e < json_array_size(entries); e++) {
        const json_t *entry = json_array_get(entries, e);
        g_autoptr(GPtrArray) found = index_find(&index, entry);

        fixed += found->len == 0 && index_covers(&index, entry);
        for (unsigned i = 0; i < found->len; i++) {
            struct likeness *likeness = found->pdata[i];

            /* Two old entries of different kinds may now both stand for one place. */
            likeness->allowed = json_object_get(entry, "version")
                                    ? MAX(likeness->allowed, (size_t)entry_count(entry))
                                    : likeness->allowed + entry_count(entry);
        }
    }
    for (unsigned l = 0; l < index.likenesses->len; l++) {
        const struct likeness *likeness = index.likenesses->pdata[l];

        /* With one look-alike too many, nothing says which is the new one, so all are shown. */
        for (unsigned i = 0; i < likeness->marks->len; i++)
            *(bool *)likeness->marks->pdata[i] =
                g_hash_table_size(likeness->instances) <= likeness->allowed;
    }
    index_clear(&index);
    return fixed;
}

static int entry_compare(const void *left, const void *right)
{
    g_autofree char *left_key = fingerprint_key(*(json_t *const *)left, 0);
    g_autofree char *right_key = fingerprint_key(*(json_t *const *)right, 0);

    return strcmp(left_key, right_key);
}

/* Returns whether `old` has given way to the entries of what it accepts. */
static bool entry_hand_on(const struct index *index, const json_t *old)
{
    g_autoptr(GPtrArray) found = index_find(index, old);

    for (unsigned i = 0; i < found->len; i++) {
        json_t *entry = ((struct likeness *)found->pdata[i])->fingerprint;

        if (!index_covers(index, old) && entry_count(old) > entry_count(entry))
            json_object_set(entry, "count", json_object_get(old, "count"));
        if (json_object_get(old, "why"))
            json_object_set(entry, "why", json_object_get(old, "why"));
    }
    return found->len > 0;
}

json_t *accepted_collect(const struct sweep *sweep, const json_t *earlier, unsigned *fixed)
{
    struct index index = index_new(sweep);
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    json_t *entries = json_array();

    for (unsigned i = 0; i < index.likenesses->len; i++) {
        const struct likeness *likeness = index.likenesses->pdata[i];
        unsigned count = g_hash_table_size(likeness->instances);

        if (count > 1)
            json_object_set_new(likeness->fingerprint, "count", json_integer(count));
        g_ptr_array_add(sorted, likeness->fingerprint);
    }
    *fixed = 0;
    for (size_t i = 0; i < json_array_size(earlier); i++) {
        json_t *old = json_array_get(earlier, i);

        if (entry_hand_on(&index, old))
            continue;
        if (index_covers(&index, old))
            ++*fixed;
        else
            g_ptr_array_add(sorted, old);
    }
    g_ptr_array_sort(sorted, entry_compare);
    for (unsigned i = 0; i < sorted->len; i++)
        json_array_append(entries, sorted->pdata[i]);
    index_clear(&index);
    return entries;
}
