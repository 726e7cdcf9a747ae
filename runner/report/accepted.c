#include "report/accepted.h"

#include "model/policy.h"
#include "model/text_file.h"
#include "report/fingerprint.h"
#include "report/formats.h"

#include <string.h>

constexpr int COUNT_LIMIT = 1000000;

/* The findings of one sweep that have one fingerprint. */
struct likeness {
    json_t *fingerprint;
    GHashTable *instances;
    GPtrArray *findings;
};

static bool entry_check(json_t *entry, struct error *err)
{
    json_int_t count = 1;
    const char *kind_name;
    const char *text;
    json_error_t problem;
    enum finding_kind kind;

    if (json_unpack_ex(entry, &problem, JSON_STRICT, "{ss ss s?s s?s s?s s?s s?s s?s s?I}", "kind",
                       &kind_name, "call", &text, "file", &text, "function", &text, "caller", &text,
                       "source", &text, "cause", &text, "why", &text, "count", &count) != 0)
        return error_set(err, "%s", problem.text);
    if (count < 1 || count > COUNT_LIMIT)
        return error_set(err, "\"count\" must be a whole number from 1 to %d", COUNT_LIMIT);
    if (!finding_kind_parse(kind_name, &kind, err))
        return false;
    json_object_set_new(entry, "kind", json_string(finding_kind_names[kind]));
    return true;
}

static bool document_check(const json_t *document, struct error *err)
{
    json_int_t version = json_integer_value(json_object_get(document, "version"));
    json_t *entries = json_object_get(document, "accepted");

    if (version > ACCEPTED_VERSION)
        return error_set(err, "it has version %lld, which needs a later release of gpufault",
                         version);
    if (version < 1 || !json_is_array(entries))
        return error_set(err,
                         "it lacks the \"version\" and \"accepted\" that --write-accepted writes");
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (!entry_check(json_array_get(entries, i), err))
            return error_append(err, ", in entry %zu", i + 1);
    return true;
}

json_t *accepted_parse(const char *text, struct error *err)
{
    if (text[strspn(text, " \t\r\n")] == '\0')
        return json_array();

    json_error_t syntax;
    json_auto_t *document = json_loads(text, JSON_REJECT_DUPLICATES, &syntax);

    if (!document)
        error_set(err, "line %d is not JSON: %s", syntax.line, syntax.text);
    else if (document_check(document, err))
        return json_incref(json_object_get(document, "accepted"));
    return nullptr;
}

json_t *accepted_load(const char *path, struct error *err)
{
    g_autoptr(GString) text = text_file_read(path, ACCEPTED_FILE_LIMIT_MIB, err);
    struct error problem;
    json_t *entries = text ? accepted_parse(text->str, &problem) : nullptr;

    if (text && !entries)
        error_set(err, "%s is not a file of accepted findings: %s", path, problem.message);
    return entries;
}

static void likeness_free(void *item)
{
    struct likeness *likeness = item;

    json_decref(likeness->fingerprint);
    g_hash_table_unref(likeness->instances);
    g_ptr_array_unref(likeness->findings);
    g_free(likeness);
}

static void likenesses_add(GHashTable *likenesses, const struct trial *trial,
                           struct finding *finding)
{
    json_auto_t *fingerprint = fingerprint_of(trial, finding);
    g_autofree char *key = fingerprint_key(fingerprint, !json_object_get(fingerprint, "source"));
    struct likeness *likeness = g_hash_table_lookup(likenesses, key);

    if (!likeness) {
        likeness = g_new(struct likeness, 1);
        *likeness = (struct likeness){
            json_incref(fingerprint),
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr), g_ptr_array_new()};
        g_hash_table_insert(likenesses, g_steal_pointer(&key), likeness);
    }
    g_hash_table_add(likeness->instances, fingerprint_instance(trial, finding));
    g_ptr_array_add(likeness->findings, finding);
}

/* By key, which is the loose one for findings whose source could not be read. */
static GHashTable *likenesses_gather(const struct sweep *sweep)
{
    GHashTable *likenesses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, likeness_free);

    for (unsigned t = 0; t < sweep->trials->len; t++) {
        const struct trial *trial = sweep->trials->pdata[t];

        for (unsigned i = 0; i < trial->findings->len; i++)
            likenesses_add(likenesses, trial, trial->findings->pdata[i]);
    }
    return likenesses;
}

static json_int_t entry_count(const json_t *entry)
{
    return MAX(json_integer_value(json_object_get(entry, "count")), 1);
}

unsigned accepted_mark(const json_t *entries, struct sweep *sweep)
{
    g_autoptr(GHashTable) likenesses = likenesses_gather(sweep);
    g_autoptr(GHashTable) allowed = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GList) all = g_hash_table_get_values(likenesses);
    unsigned unused = 0;

    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        g_autofree char *key = fingerprint_key(entry, false);
        g_autofree char *loose_key = fingerprint_key(entry, true);
        struct likeness *likeness = g_hash_table_lookup(likenesses, key);

        if (!likeness)
            likeness = g_hash_table_lookup(likenesses, loose_key);
        if (likeness)
            g_hash_table_insert(
                allowed, likeness,
                GSIZE_TO_POINTER(GPOINTER_TO_SIZE(g_hash_table_lookup(allowed, likeness)) +
                                 entry_count(entry)));
        else
            unused++;
    }
    for (const GList *item = all; item; item = item->next) {
        const struct likeness *likeness = item->data;
        /* With one look-alike too many, nothing says which is the new one, so all are shown. */
        bool accepted = g_hash_table_size(likeness->instances) <=
                        GPOINTER_TO_SIZE(g_hash_table_lookup(allowed, likeness));

        for (unsigned i = 0; i < likeness->findings->len; i++)
            ((struct finding *)likeness->findings->pdata[i])->accepted = accepted;
    }
    return unused;
}

static gboolean append_entry(void *key G_GNUC_UNUSED, void *entry, void *entries)
{
    json_array_append(entries, entry);
    return false;
}

static void entry_release(void *entry)
{
    json_decref(entry);
}

static int key_compare(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
    return strcmp(left, right);
}

json_t *accepted_collect(const struct sweep *sweep, const json_t *earlier)
{
    g_autoptr(GHashTable) likenesses = likenesses_gather(sweep);
    g_autoptr(GList) all = g_hash_table_get_values(likenesses);
    g_autoptr(GTree) sorted = g_tree_new_full(key_compare, nullptr, g_free, entry_release);
    bool covers_part = !sweep_covers_all(sweep);
    json_t *entries = json_array();

    for (const GList *item = all; item; item = item->next) {
        const struct likeness *likeness = item->data;
        unsigned count = g_hash_table_size(likeness->instances);

        if (count > 1)
            json_object_set_new(likeness->fingerprint, "count", json_integer(count));
        g_tree_insert(sorted, fingerprint_key(likeness->fingerprint, false),
                      json_incref(likeness->fingerprint));
    }
    for (size_t i = 0; i < json_array_size(earlier); i++) {
        json_t *old = json_array_get(earlier, i);
        g_autofree char *key = fingerprint_key(old, false);
        json_t *entry = g_tree_lookup(sorted, key);

        if (covers_part && (!entry || entry_count(old) > entry_count(entry)))
            g_tree_insert(sorted, g_steal_pointer(&key), json_incref(old));
        else if (entry && json_object_get(old, "why"))
            json_object_set(entry, "why", json_object_get(old, "why"));
    }
    g_tree_foreach(sorted, append_entry, entries);
    return entries;
}

void accepted_write(GString *out, json_t *entries)
{
    json_append(out, json_pack("{si sO}", "version", ACCEPTED_VERSION, "accepted", entries));
}
