#include "engine/attempts.h"

#include "model/intern.h"
#include "process/progress.h"
#include "spec.h"

#include <stdio.h>

void attempt_give_up(struct attempt *attempt, const char *need)
{
    g_clear_pointer(&attempt->outcome, outcome_free);
    attempt->state = ATTEMPT_GIVEN_UP;
    attempt->need = intern(need);
}

/* A trial takes up its rules at the first one's call, so no other may have had a call by then. */
static bool starts_with_first_rule(const struct spec *spec, const struct baseline *baseline)
{
    const struct recording *clean = baseline->clean->recordings->processes->pdata[0];
    const struct site_record *first = recording_site(clean, spec->rules[0].site);

    for (size_t index = 1; first && index < spec->rule_count; index++) {
        const struct site_record *other = recording_site(clean, spec->rules[index].site);
        uint64_t order = spec->rules[0].trigger.first == 1 ? first->counts.first_order
                                                           : first->counts.last_order;

        if (!spec->rules[index].site || (other && other->counts.first_order <= order))
            return false;
    }
    return spec->rules[0].site != 0;
}

static void plan(struct attempt *attempt, const struct baseline *baseline)
{
    struct fork_trial *trial = &attempt->trial;
    const char *text = attempt->request->spec;
    struct spec spec;

    if (baseline->clean->recordings->processes->len != 1) {
        attempt_give_up(attempt, "another process or rank");
        return;
    }
    attempt_give_up(attempt, "its rules from the start");
    if (g_strlcpy(trial->spec, text, sizeof trial->spec) >= sizeof trial->spec ||
        !spec_parse(&spec, text, &(struct error){}))
        return;
    if (spec.rule_count > 0 && starts_with_first_rule(&spec, baseline)) {
        trial->site = spec.rules[0].site;
        trial->call = spec.rules[0].trigger.first;
        attempt->state = ATTEMPT_WAITING;
        attempt->need = "a parent that reaches its site";
    }
    spec_free(&spec);
}

struct attempt *attempts_new(const struct batch *batch, const struct baseline *baseline)
{
    struct attempt *attempts = g_new0(struct attempt, batch->count);

    for (size_t index = 0; index < batch->count; index++) {
        attempts[index].request = &batch->requests[index];
        plan(&attempts[index], baseline);
    }
    return attempts;
}

static int compare_attempts(const void *left, const void *right)
{
    const struct fork_trial *one = &(*(struct attempt *const *)left)->trial;
    const struct fork_trial *other = &(*(struct attempt *const *)right)->trial;

    if (one->site != other->site)
        return one->site < other->site ? -1 : 1;
    return (one->call > other->call) - (one->call < other->call);
}

GPtrArray *attempts_waiting(struct attempt *attempts, size_t count)
{
    GPtrArray *waiting = g_ptr_array_new();

    for (size_t index = 0; index < count; index++)
        if (attempts[index].state == ATTEMPT_WAITING)
            g_ptr_array_add(waiting, &attempts[index]);
    g_ptr_array_sort(waiting, compare_attempts);
    return waiting;
}

static void say_need(void *need, void *count, void *)
{
    fprintf(stderr, "gpufault: restarting %u trial(s) that would need %s\n",
            GPOINTER_TO_UINT(count), (const char *)need);
}

void attempts_say_needs(const struct attempt *attempts, size_t count)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);

    for (size_t index = 0; index < count; index++) {
        char *need = (char *)attempts[index].need;

        if (attempts[index].state != ATTEMPT_DONE)
            g_hash_table_insert(
                counts, need,
                GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(counts, need)) + 1));
    }
    progress_clear();
    g_hash_table_foreach(counts, say_need, nullptr);
}
