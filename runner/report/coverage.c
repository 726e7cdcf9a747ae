#include "report/coverage.h"

const char *const coverage_state_names[] = {
    [COVERAGE_FINDING] = "finding",
    [COVERAGE_ACCEPTED] = "accepted",
    [COVERAGE_UNJUDGED] = "not-judged",
    [COVERAGE_CLEAN] = "clean",
    [COVERAGE_UNTRIED] = "not-tried",
    [COVERAGE_UNREACHED] = "never-reached",
    nullptr,
};

const char *const coverage_state_labels[] = {
    [COVERAGE_FINDING] = "with a finding",
    [COVERAGE_ACCEPTED] = "accepted",
    [COVERAGE_UNJUDGED] = "not judged",
    [COVERAGE_CLEAN] = "clean",
    [COVERAGE_UNTRIED] = "not tried",
    [COVERAGE_UNREACHED] = "never reached",
    nullptr,
};

struct gathering {
    struct coverage *coverage;
    GHashTable *sites;      /* by place, function and id */
    GHashTable *lines;      /* by place */
    GHashTable *tail_calls; /* a site's id, to the call that it passes unseen */
};

enum coverage_state trial_state(const struct trial *trial)
{
    for (unsigned i = 0; i < trial->findings->len; i++)
        if (!((const struct finding *)trial->findings->pdata[i])->accepted)
            return COVERAGE_FINDING;
    if (!trial_was_judged(trial))
        return COVERAGE_UNJUDGED;
    return trial->findings->len > 0 ? COVERAGE_ACCEPTED : COVERAGE_CLEAN;
}

static void site_free(void *site)
{
    g_ptr_array_unref(((struct covered_site *)site)->trials);
    g_free(site);
}

static void line_free(void *line)
{
    g_ptr_array_unref(((struct covered_line *)line)->sites);
    g_free(line);
}

static int line_compare(const void *left, const void *right)
{
    return frame_compare((*(struct covered_line *const *)left)->frame,
                         (*(struct covered_line *const *)right)->frame);
}

static struct covered_line *line_find(struct gathering *gathering, const GPtrArray *stack,
                                      const char *function)
{
    const struct frame *frame = stack_user_frame(stack);
    g_autofree char *place = frame_identity(frame);
    struct covered_line *line = g_hash_table_lookup(gathering->lines, place);

    if (!line) {
        line = g_new(struct covered_line, 1);
        *line =
            (struct covered_line){frame, function, COVERAGE_UNREACHED, .sites = g_ptr_array_new()};
        g_ptr_array_add(gathering->coverage->lines, line);
        g_hash_table_insert(gathering->lines, g_steal_pointer(&place), line);
    }
    return line;
}

static struct covered_site *site_find(struct gathering *gathering, const char *id,
                                      const char *function, const GPtrArray *stack)
{
    g_autofree char *place = frame_identity(stack_user_frame(stack));
    /* An id is short, and is only meant to be unique within one program. */
    g_autofree char *key = g_strjoin(" ", place, function, id, nullptr);
    struct covered_site *site = g_hash_table_lookup(gathering->sites, key);

    if (!site) {
        const struct gpu_call *call = id ? g_hash_table_lookup(gathering->tail_calls, id) : nullptr;

        site = g_new(struct covered_site, 1);
        *site = (struct covered_site){function, stack, .state = COVERAGE_UNTRIED,
                                      .trials = g_ptr_array_new()};
        g_ptr_array_add(gathering->coverage->sites, site);
        g_ptr_array_add(line_find(gathering, call ? call->stack : stack, function)->sites, site);
        g_hash_table_insert(gathering->sites, g_steal_pointer(&key), site);
    }
    return site;
}

static void site_add_trial(struct covered_site *site, struct trial *trial)
{
    site->state = MIN(site->state, trial_state(trial));
    site->judged |= trial_was_judged(trial);
    if (site->trials->len == 0 || site->trials->pdata[site->trials->len - 1] != trial)
        g_ptr_array_add(site->trials, trial);
}

static void gather(struct gathering *gathering, const struct sweep *sweep)
{
    for (unsigned i = 0; i < sweep->calls->len; i++) {
        struct gpu_call *call = sweep->calls->pdata[i];

        line_find(gathering, call->stack, call->function);
        for (unsigned site = 0; site < call->sites->len; site++)
            g_hash_table_insert(gathering->tail_calls, call->sites->pdata[site], call);
    }
    for (unsigned i = 0; i < sweep->sites->len; i++) {
        const struct site *site = sweep->sites->pdata[i];

        site_find(gathering, site->id, site->function, site->stack)->skipped = site->skipped;
    }
    for (unsigned t = 0; t < sweep->trials->len; t++) {
        struct trial *trial = sweep->trials->pdata[t];

        if (sweep->mode == MODE_SWEEP)
            site_add_trial(site_find(gathering, trial->site, trial->function, trial->stack), trial);
        for (unsigned i = 0; sweep->mode == MODE_CHAOS && i < trial->faults->len; i++) {
            const struct injected_fault *fault = trial->faults->pdata[i];

            site_add_trial(site_find(gathering, fault->site, fault->function, fault->stack), trial);
        }
    }
}

static void line_count(struct coverage *coverage, struct covered_line *line)
{
    bool is_compiled = line->frame && !line->frame->foreign && !line->frame->python;

    for (unsigned i = 0; i < line->sites->len; i++) {
        const struct covered_site *site = line->sites->pdata[i];

        line->state = MIN(line->state, site->state);
        line->tested |= site->judged;
        coverage->sites_judged += site->judged;
        for (unsigned t = 0; t < site->trials->len; t++)
            g_hash_table_insert(coverage->lines_of_trials, site->trials->pdata[t], line);
    }
    if (is_compiled && !line->frame->file)
        coverage->module_without_lines = line->frame->module;
    line->tested &= line->state != COVERAGE_UNJUDGED;
    line->counted = !coverage->is_measured || (is_compiled && line->frame->file);
    coverage->counted += line->counted;
    coverage->tested += line->counted && line->tested;
    coverage->states[line->state] += line->counted;
}

void coverage_init(struct coverage *coverage, const struct sweep *sweep)
{
    g_autoptr(GHashTable) sites = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autoptr(GHashTable) lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autoptr(GHashTable) tail_calls = g_hash_table_new(g_str_hash, g_str_equal);

    *coverage = (struct coverage){
        g_ptr_array_new_with_free_func(site_free), g_ptr_array_new_with_free_func(line_free),
        g_hash_table_new(nullptr, nullptr), .is_measured = sweep->calls->len > 0};
    gather(&(struct gathering){coverage, sites, lines, tail_calls}, sweep);
    g_ptr_array_sort(coverage->lines, line_compare);
    for (unsigned i = 0; i < coverage->lines->len; i++)
        line_count(coverage, coverage->lines->pdata[i]);
}

void coverage_clear(struct coverage *coverage)
{
    g_hash_table_unref(coverage->lines_of_trials);
    g_ptr_array_unref(coverage->lines);
    g_ptr_array_unref(coverage->sites);
}

double coverage_percent(const struct coverage *coverage)
{
    uint64_t tenths = 1000ULL * coverage->tested / MAX(coverage->counted, 1);

    return (double)tenths / 10;
}
