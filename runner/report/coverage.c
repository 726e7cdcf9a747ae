#include "report/coverage.h"

struct gathering {
    GPtrArray *sites;
    GHashTable *by_id;
};

enum coverage_state trial_state(const struct trial *trial)
{
    for (unsigned i = 0; i < trial->findings->len; i++)
        if (!((const struct finding *)trial->findings->pdata[i])->accepted)
            return COVERAGE_FINDING;
    if (trial->findings->len > 0)
        return COVERAGE_ACCEPTED;
    return trial_was_judged(trial) ? COVERAGE_CLEAN : COVERAGE_UNJUDGED;
}

static void site_free(void *site)
{
    g_ptr_array_unref(((struct covered_site *)site)->trials);
    g_free(site);
}

static int site_compare(const void *left, const void *right)
{
    return frame_compare((*(struct covered_site *const *)left)->frame,
                         (*(struct covered_site *const *)right)->frame);
}

static struct covered_site *site_find(struct gathering *gathering, const char *id,
                                      const char *function, const GPtrArray *stack)
{
    const struct frame *frame = stack_user_frame(stack);
    g_autofree char *place = frame_identity(frame);
    /* An id is short, and is only meant to be unique within one program. */
    g_autofree char *key = g_strjoin(" ", place, function, id, nullptr);
    struct covered_site *site = g_hash_table_lookup(gathering->by_id, key);

    if (!site) {
        site = g_new(struct covered_site, 1);
        *site = (struct covered_site){function,         stack, frame, nullptr, COVERAGE_UNTRIED,
                                      g_ptr_array_new()};
        g_ptr_array_add(gathering->sites, site);
        g_hash_table_insert(gathering->by_id, g_steal_pointer(&key), site);
    }
    return site;
}

static void site_add_trial(struct covered_site *site, struct trial *trial)
{
    enum coverage_state state = trial_state(trial);

    site->state = site->trials->len == 0 ? state : MIN(site->state, state);
    if (site->trials->len == 0 || site->trials->pdata[site->trials->len - 1] != trial)
        g_ptr_array_add(site->trials, trial);
}

GPtrArray *coverage_gather(const struct sweep *sweep)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    struct gathering gathering = {g_ptr_array_new_with_free_func(site_free), by_id};

    for (unsigned i = 0; i < sweep->sites->len; i++) {
        const struct site *site = sweep->sites->pdata[i];

        site_find(&gathering, site->id, site->function, site->stack)->skipped = site->skipped;
    }
    for (unsigned t = 0; t < sweep->trials->len; t++) {
        struct trial *trial = sweep->trials->pdata[t];

        if (sweep->mode == MODE_SWEEP)
            site_add_trial(site_find(&gathering, trial->site, trial->function, trial->stack),
                           trial);
        for (unsigned i = 0; i < trial->faults->len; i++) {
            const struct injected_fault *fault = trial->faults->pdata[i];

            site_add_trial(site_find(&gathering, fault->site, fault->function, fault->stack),
                           trial);
        }
    }
    g_ptr_array_sort(gathering.sites, site_compare);
    return gathering.sites;
}
