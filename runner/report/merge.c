#include "report/merge.h"

#include "report/wording.h"

constexpr int LISTED_SHARDS = 20;

static bool part_matches(const struct sweep *first, const struct sweep *part, struct error *err)
{
    if (first->mode != part->mode || g_strcmp0(first->random_spec, part->random_spec) != 0)
        return error_set(err, "they are not both sweeps, or chaos runs of the same rules");
    if (g_strcmp0(first->device, part->device) != 0 || g_strcmp0(first->memory, part->memory) != 0)
        return error_set(err, "they ran on different devices");
    if (first->shard_count != part->shard_count)
        return error_set(err, "they were split into %d and %d shards", MAX(first->shard_count, 1),
                         MAX(part->shard_count, 1));
    if (first->shard_count > 0 && g_strcmp0(first->plan, part->plan) != 0)
        return error_set(err,
                         "they are shards of different plans; every shard needs the same build and "
                         "flags, and a program that makes the same calls in every run");
    return true;
}

/* Tells a lone command's trials from the other parts' by naming it as a test. */
static void part_name_command(struct sweep *part)
{
    struct clean_run *run = part->clean_runs->len == 1 ? part->clean_runs->pdata[0] : nullptr;

    if (!run || run->test)
        return;
    run->test = clean_run_line(run);
    for (unsigned i = 0; i < part->trials->len; i++) {
        struct trial *trial = part->trials->pdata[i];

        trial->test = trial->test ? trial->test : g_strdup(run->test);
    }
    for (unsigned i = 0; i < part->sites->len; i++) {
        struct site *site = part->sites->pdata[i];

        site->test = site->test ? site->test : g_strdup(run->test);
    }
}

/* Records in `owners` that the part called `name` has `what`, which it takes over. */
static bool claim(GHashTable *owners, char *what, char *name, struct error *err)
{
    const char *owner = g_hash_table_lookup(owners, what);

    if (owner && owner != name)
        error_set(err, "%s is repeated: it is in both %s and %s", what, owner, name);
    g_hash_table_insert(owners, what, name);
    return !owner || owner == name;
}

static bool part_claim(GHashTable *owners, const struct sweep *part, char *name, struct error *err)
{
    if (part->shard > 0)
        return claim(owners, g_strdup_printf("shard %d", part->shard), name, err);
    for (unsigned i = 0; i < part->clean_runs->len; i++) {
        const struct clean_run *run = part->clean_runs->pdata[i];

        if (!claim(owners, g_strdup_printf("the sweep of '%s'", run->test ? run->test : ""), name,
                   err))
            return false;
    }
    return true;
}

static void note_missing_shards(struct sweep *merged, GHashTable *owners, int shard_count)
{
    g_autoptr(GString) list = g_string_new(nullptr);
    int missing = shard_count - (int)g_hash_table_size(owners);

    if (missing <= 0)
        return;
    for (int shard = 1, listed = 0; listed < MIN(missing, LISTED_SHARDS); shard++) {
        g_autofree char *what = g_strdup_printf("shard %d", shard);

        if (!g_hash_table_contains(owners, what))
            g_string_append_printf(list, "%s%d", listed++ > 0 ? ", " : "", shard);
    }
    sweep_add_gap(merged, GAP_SHARD_MISSING, "%s %s%s of %d %s missing",
                  missing == 1 ? "shard" : "shards", list->str,
                  missing > LISTED_SHARDS ? " and more" : "", shard_count,
                  missing == 1 ? "is" : "are");
}

static void list_move(GPtrArray *to, GPtrArray *from)
{
    size_t count;
    g_autofree void **items = g_ptr_array_steal(from, &count);

    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(to, items[i]);
}

static char *site_key(const struct site *site)
{
    return g_strjoin(" ", site->id, site->function, site->test, nullptr);
}

/* A site on an error path is known only to the shard whose trial came there. */
static void sites_move(struct sweep *merged, struct sweep *part)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    size_t count;
    g_autofree struct site **sites = (struct site **)g_ptr_array_steal(part->sites, &count);

    for (unsigned i = 0; i < merged->sites->len; i++)
        g_hash_table_add(known, site_key(merged->sites->pdata[i]));
    for (size_t i = 0; i < count; i++) {
        if (g_hash_table_add(known, site_key(sites[i])))
            g_ptr_array_add(merged->sites, sites[i]);
        else
            object_free(sites[i]);
    }
}

static void part_move(struct sweep *merged, struct sweep *part)
{
    /* Each shard lists every clean run and call, and every site that the clean runs reached. */
    if (part->shard == 0 || (merged->clean_runs->len == 0 && merged->sites->len == 0)) {
        list_move(merged->clean_runs, part->clean_runs);
        list_move(merged->calls, part->calls);
    }
    sites_move(merged, part);
    merged->narrowed |= part->narrowed;
    if (!merged->changed_since)
        merged->changed_since = g_strdup(part->changed_since);
    list_move(merged->trials, part->trials);
    for (unsigned i = 0; i < part->gaps->len; i++) {
        const struct gap *gap = part->gaps->pdata[i];

        sweep_add_gap(merged, gap->kind, "%s", gap->message);
    }
    for (unsigned i = 0; i < part->unmodelled->len; i++)
        sweep_add_unmodelled(merged, part->unmodelled->pdata[i]);
    merged->duration_s += part->duration_s;
}

struct sweep *sweeps_merge(struct sweep **parts, char **names, size_t count, struct error *err)
{
    g_autoptr(GHashTable) owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    struct error problem;

    for (size_t i = 0; i < count; i++) {
        if (!part_matches(parts[0], parts[i], &problem)) {
            error_set(err, "cannot merge %s and %s: %s", names[0], names[i], problem.message);
            return nullptr;
        }
        if (count > 1 && parts[i]->shard == 0)
            part_name_command(parts[i]);
        if (!part_claim(owners, parts[i], names[i], err))
            return nullptr;
    }

    struct sweep *merged = sweep_new();

    merged->mode = parts[0]->mode;
    merged->device = g_strdup(parts[0]->device);
    merged->memory = g_strdup(parts[0]->memory);
    merged->random_spec = g_strdup(parts[0]->random_spec);
    merged->plan = count == 1 || parts[0]->shard > 0 ? g_strdup(parts[0]->plan) : nullptr;
    for (size_t i = 0; i < count; i++)
        part_move(merged, parts[i]);
    note_missing_shards(merged, owners, parts[0]->shard_count);
    return merged;
}
