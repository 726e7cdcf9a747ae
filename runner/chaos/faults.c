#include "chaos/faults.h"

#include "model/intern.h"
#include "recording.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The faults of one rule, which share its counter. */
struct rule_faults {
    GString *head; /* up to the end of the numbers */
    char *tail;
    unsigned kept, skipped;
};

static bool fault_parse(json_t *line, struct logged_fault *fault)
{
    const char *function, *error_name, *spec, *process, *site, *origin;

    if (json_unpack(line, "{ss si ss ss ss si ss ss}", "function", &function, "error",
                    &fault->error, "error_name", &error_name, "spec", &spec, "process", &process,
                    "pid", &fault->pid, "site", &site, "origin", &origin) != 0 ||
        strcmp(origin, "spec") != 0 || !strchr(spec, ':'))
        return false;

    g_autofree char *selector = g_strndup(spec, strcspn(spec, ":"));
    char *tail;

    fault->function = intern(function);
    fault->error_name = intern(error_name);
    fault->selector = intern(selector);
    fault->number = strtoull(strchr(spec, ':') + 1, &tail, 10);
    fault->tail = intern(tail);
    fault->process = intern(process);
    fault->site = strtoull(site, nullptr, 16);
    return true;
}

GArray *faults_read(const char *path)
{
    GArray *faults = g_array_new(false, false, sizeof(struct logged_fault));
    FILE *log = fopen(path, "re");

    while (log && faults->len < FAULT_LIMIT) {
        json_auto_t *line = json_loadf(log, JSON_DISABLE_EOF_CHECK, nullptr);
        struct logged_fault fault = {};

        if (!line)
            break;
        if (fault_parse(line, &fault))
            g_array_append_val(faults, fault);
    }
    if (log)
        fclose(log);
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
