#include "report/group.h"

#include "recording.h"
#include "report/advice.h"
#include <string.h>

/* These are the calls that fail in practice, and whose work is missed. Timing events seldom are. */
static bool function_matters(const char *name)
{
    for (const struct function *function = catalog_functions;
         function < catalog_functions + FUNCTION_COUNT; function++)
        if (strcmp(function_name(function), name) == 0)
            return function_does_work(function) || function->traits & (TRAIT_ALLOC | TRAIT_WAIT);
    return false;
}

/* The lowest is the first to fix: by the call that failed, the kind, and whether more came of it.
 */
static int group_rank(const struct group *group)
{
    bool matters = function_matters(group->lead.trial->function), has_effects = false;

    for (unsigned i = 0; i < group->sightings->len; i++)
        has_effects |= g_array_index(group->sightings, struct sighting, i).finding->kind !=
                       group->lead.finding->kind;
    return 2 * (!matters * (FINDING_KIND_COUNT + 1) +
                advice[group->lead.finding->kind].precedence) +
           !has_effects;
}

static int group_compare(const void *left_item, const void *right_item)
{
    const struct group *left = *(struct group *const *)left_item;
    const struct group *right = *(struct group *const *)right_item;

    if (left->standing != right->standing)
        return (int)left->standing - (int)right->standing;
    return left->rank != right->rank ? left->rank - right->rank
                                     : frame_compare(left->frame, right->frame);
}

static void group_free(void *group)
{
    g_array_unref(((struct group *)group)->sightings);
    g_free(group);
}

/* A line that takes a resource can have two defects: its status, and the release that is missing.
 */
static bool is_about_a_release(const struct finding *finding)
{
    return finding_cause(finding) &&
           (finding->kind == FINDING_LEAK || finding->kind == FINDING_UNBALANCED);
}

/* What follows from a status that nothing read is fixed by reading it. */
static const struct finding *root_of(struct sighting sighting, const GPtrArray *beside)
{
    for (unsigned i = 0; i < beside->len && !is_about_a_release(sighting.finding); i++) {
        const struct finding *other = beside->pdata[i];

        if (other->kind == FINDING_IGNORED && sighting.finding->kind != FINDING_IGNORED &&
            other->accepted == sighting.finding->accepted)
            return other;
    }
    return sighting.finding;
}

/* The name of the macro or function that the failed call's line hands its status to, or NULL. */
static char *checker_of(const struct trial *trial)
{
    const struct frame *frame = stack_user_frame(trial->stack);
    g_auto(GStrv) parts = g_regex_split_simple(
        "^\\s*(?!(?:if|while|switch|return)\\b)(\\w+)\\s*\\(\\s*(?:cu|nccl|nvrtc)\\w+\\s*\\(",
        frame && frame->source ? frame->source : "", G_REGEX_RAW, 0);

    return parts[0] && parts[1] ? g_strdup(parts[1]) : nullptr;
}

/* The checkers that read a status and let the program go on. Each has one fix for all its uses. */
static GHashTable *lenient_checkers(const struct sweep *sweep)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);

    for (unsigned t = 0; t < sweep->trials->len; t++) {
        const struct trial *trial = sweep->trials->pdata[t];
        char *name = trial->findings->len > 0 && g_strcmp0(trial->rule, "went-on") == 0
                         ? checker_of(trial)
                         : nullptr;

        if (name)
            g_hash_table_add(names, name);
    }
    return names;
}

/* One line may be ignored in one trial and crash in the next, and has one fix. So findings of any
 * kind are gathered by the line of their cause, or else of the failed call or by its checker. */
static void groups_add(GPtrArray *groups, GHashTable *by_cause, GHashTable *lenient,
                       struct sighting sighting, enum standing standing)
{
    const struct location *cause = finding_cause(root_of(
        sighting, standing == STANDING_NOTE ? sighting.trial->notes : sighting.trial->findings));
    const struct frame *frame = stack_user_frame(cause ? cause->stack : sighting.trial->stack);
    g_autofree char *checker =
        !cause && g_hash_table_size(lenient) > 0 ? checker_of(sighting.trial) : nullptr;
    g_autofree char *place = checker && g_hash_table_contains(lenient, checker) ? g_strdup(checker)
                             : frame ? frame_identity(frame)
                                     : g_strdup(sighting.trial->spec);
    g_autofree char *key =
        g_strdup_printf("%d %d %s", standing, is_about_a_release(sighting.finding), place);
    struct group *group = g_hash_table_lookup(by_cause, key);

    if (!group) {
        group = g_new(struct group, 1);
        *group = (struct group){standing, frame, sighting,
                                g_array_new(false, false, sizeof sighting), 0};
        g_ptr_array_add(groups, group);
        g_hash_table_insert(by_cause, g_steal_pointer(&key), group);
    }
    if (advice[sighting.finding->kind].precedence < advice[group->lead.finding->kind].precedence) {
        group->lead = sighting;
        group->frame = frame;
    }
    g_array_append_val(group->sightings, sighting);
}

GPtrArray *groups_gather(const struct sweep *sweep)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
    g_autoptr(GHashTable) by_cause =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autoptr(GHashTable) lenient = lenient_checkers(sweep);

    for (unsigned t = 0; t < sweep->trials->len; t++) {
        const struct trial *trial = sweep->trials->pdata[t];

        for (unsigned i = 0; i < trial->findings->len; i++) {
            const struct finding *finding = trial->findings->pdata[i];

            groups_add(groups, by_cause, lenient, (struct sighting){trial, finding},
                       finding->accepted ? STANDING_ACCEPTED : STANDING_NEW);
        }
        for (unsigned i = 0; i < trial->notes->len; i++)
            groups_add(groups, by_cause, lenient, (struct sighting){trial, trial->notes->pdata[i]},
                       STANDING_NOTE);
    }
    for (unsigned i = 0; i < groups->len; i++)
        ((struct group *)groups->pdata[i])->rank = group_rank(groups->pdata[i]);
    g_ptr_array_sort(groups, group_compare);
    return groups;
}
