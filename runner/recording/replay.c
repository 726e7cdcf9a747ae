#include "recording/replay.h"

#include "recording.h"

#include <stdio.h>
#include <string.h>

/* The faults of one rule, which share its counter. */
struct rule_faults {
    GString *head; /* up to the end of the numbers */
    char *tail;
    unsigned kept, skipped;
};

static bool keep_early_fault(const struct logged_fault *fault, void *faults, struct error *err)
{
    if (strcmp(fault->origin, "spec") == 0)
        g_array_append_val(faults, *fault);
    return ((GArray *)faults)->len < FAULT_LIMIT || error_set(err, "the rest is not needed");
}

GArray *faults_read(const char *path)
{
    GArray *faults = g_array_new(false, false, sizeof(struct logged_fault));
    FILE *log = fopen(path, "re");

    if (log) {
        fault_log_read(log, path, keep_early_fault, faults, &(struct error){});
        fclose(log);
    }
    return faults;
}

static char *tail_for(const struct logged_fault *fault, const struct fault_choice *choice)
{
    GString *tail = g_string_new(fault->tail);

    if (choice->aim == AIM_AT_SITES && !strstr(fault->tail, ":site=")) {
        if (tail->len == 0)
            g_string_printf(tail, ":%d", fault->error);
        g_string_append_printf(tail, ":site=" SITE_ID_FORMAT, fault->site);
    }
    if (choice->names_processes && !strstr(fault->tail, ":process="))
        g_string_append_printf(tail, ":process=%s", fault->process);
    return g_string_free(tail, false);
}

static void rule_faults_free(void *item)
{
    struct rule_faults *rule = item;

    g_string_free(rule->head, true);
    g_free(rule->tail);
    g_free(rule);
}

static struct rule_faults *rule_for(const struct logged_fault *fault,
                                    const struct fault_choice *choice, GPtrArray *rules,
                                    GHashTable *by_text)
{
    const char *selector = choice->aim == AIM_AT_SITES ? fault->function : fault->selector;
    g_autofree char *tail = tail_for(fault, choice);
    g_autofree char *text = g_strconcat(selector, tail, nullptr);
    struct rule_faults *rule = g_hash_table_lookup(by_text, text);

    if (!rule) {
        rule = g_new(struct rule_faults, 1);
        *rule = (struct rule_faults){g_string_new(selector), g_steal_pointer(&tail), 0, 0};
        g_ptr_array_add(rules, rule);
        g_hash_table_insert(by_text, g_steal_pointer(&text), rule);
    }
    return rule;
}

char *faults_spec(struct fault_choice choice)
{
    g_autoptr(GPtrArray) rules = g_ptr_array_new_with_free_func(rule_faults_free);
    g_autoptr(GHashTable) by_text = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    GString *spec = g_string_new(nullptr);

    for (unsigned i = 0; i < choice.faults->len; i++) {
        const struct logged_fault *fault = &g_array_index(choice.faults, struct logged_fault, i);
        struct rule_faults *rule = rule_for(fault, &choice, rules, by_text);
        uint64_t number = fault->number;

        if (i >= choice.skip_from && i < choice.skip_to) {
            rule->skipped++;
            continue;
        }
        if (choice.aim == AIM_AT_SITES)
            number = rule->kept + 1;
        else if (choice.aim == AIM_EARLIER && number > rule->skipped)
            number -= rule->skipped;
        g_string_append_printf(rule->head, "%c%" PRIu64, rule->kept++ > 0 ? '/' : ':', number);
    }
    for (unsigned i = 0; i < rules->len; i++) {
        const struct rule_faults *rule = rules->pdata[i];

        if (rule->kept > 0)
            g_string_append_printf(spec, "%s%s%s", spec->len > 0 ? "," : "", rule->head->str,
                                   rule->tail);
    }
    return g_string_free(spec, false);
}

struct replay {
    GArray *faults;
    GHashTable *pids; /* by process name */
};

static bool keep_fault(const struct logged_fault *fault, void *data, struct error *err)
{
    struct replay *replay = data;
    void *earlier = g_hash_table_lookup(replay->pids, fault->process);

    if (strcmp(fault->origin, "control") == 0)
        return error_set(err, "its rule came from 'gpufault set', at a moment that is not known");
    /* The test will arm its own rules again. */
    if (strcmp(fault->origin, "spec") != 0)
        return true;
    if (earlier && GPOINTER_TO_INT(earlier) != fault->pid)
        return error_set(err, "a second run of %s starts here; keep one run in a log",
                         fault->process);
    g_hash_table_insert(replay->pids, (void *)fault->process, GINT_TO_POINTER(fault->pid));
    g_array_append_val(replay->faults, *fault);
    return true;
}

char *replay_spec(FILE *log, const char *name, struct error *err)
{
    g_autoptr(GArray) faults = g_array_new(false, false, sizeof(struct logged_fault));
    g_autoptr(GHashTable) pids = g_hash_table_new(nullptr, nullptr);

    if (!fault_log_read(log, name, keep_fault, &(struct replay){faults, pids}, err))
        return nullptr;
    return faults_spec(
        (struct fault_choice){faults, .aim = AIM_AS_LOGGED, .names_processes = true});
}
