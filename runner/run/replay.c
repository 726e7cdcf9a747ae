#include "run/replay.h"

#include <errno.h>
#include <glib.h>
#include <jansson.h>
#include <string.h>

constexpr int LOG_SCHEMA = 1;
constexpr int MAX_LINE_BYTES = 64 << 10;

/* Faults that differ only in their call become one rule: head, calls, tail. */
struct merged {
    GString *head_and_calls;
    char *tail;
};

struct replay {
    GPtrArray *rules;    /* of struct merged, in the log's order */
    GHashTable *by_rest; /* the same, by head and tail */
    GHashTable *pids;    /* by process name */
};

static void merged_free(void *data)
{
    struct merged *merged = data;

    g_string_free(merged->head_and_calls, true);
    g_free(merged->tail);
    g_free(merged);
}

static bool add_fault(struct replay *replay, const char *spec, const char *process,
                      struct error *err)
{
    g_auto(GStrv) fields = g_strsplit(spec, ":", 3);

    if (g_strv_length(fields) < 2 || strpbrk(spec, ",;#\r\n") || strpbrk(process, ":,;#\r\n"))
        return error_set(err, "its spec is not one rule");

    char *tail = g_strconcat(fields[2] ? ":" : "", fields[2] ? fields[2] : "", ":process=", process,
                             nullptr);
    char *key = g_strconcat(fields[0], tail, nullptr);
    struct merged *merged = g_hash_table_lookup(replay->by_rest, key);

    if (merged) {
        g_string_append_printf(merged->head_and_calls, "/%s", fields[1]);
        g_free(tail);
        g_free(key);
        return true;
    }
    merged = g_new(struct merged, 1);
    *merged = (struct merged){g_string_new(fields[0]), tail};
    g_string_append_printf(merged->head_and_calls, ":%s", fields[1]);
    g_ptr_array_add(replay->rules, merged);
    g_hash_table_insert(replay->by_rest, key, merged);
    return true;
}

static bool add_line(struct replay *replay, const char *line, struct error *err)
{
    json_error_t problem;
    json_auto_t *fault = json_loads(line, 0, &problem);
    const char *spec, *process, *origin;
    int schema, pid;

    if (!fault || json_unpack_ex(fault, &problem, 0, "{s:i}", "schema", &schema) != 0)
        return error_set(err, "it is not a line of a fault log: %s", problem.text);
    if (schema != LOG_SCHEMA)
        return error_set(err, "its schema, %d, needs a newer gpufault", schema);
    if (json_unpack_ex(fault, &problem, 0, "{s:i, s:s, s:s, s:s}", "pid", &pid, "spec", &spec,
                       "process", &process, "origin", &origin) != 0)
        return error_set(err, "it is not a line of a fault log: %s", problem.text);
    if (strcmp(origin, "control") == 0)
        return error_set(err, "its rule came from 'gpufault set', at a moment that is not known");
    /* The test will arm its own rules again. */
    if (strcmp(origin, "spec") != 0)
        return true;

    void *earlier = g_hash_table_lookup(replay->pids, process);

    if (earlier && GPOINTER_TO_INT(earlier) != pid)
        return error_set(err, "a second run of %s starts here; keep one run in a log", process);
    g_hash_table_insert(replay->pids, g_strdup(process), GINT_TO_POINTER(pid));
    return add_fault(replay, spec, process, err);
}

static bool add_lines(struct replay *replay, FILE *log, const char *name, struct error *err)
{
    char line[MAX_LINE_BYTES];
    struct error reason;

    for (size_t number = 1; fgets(line, MAX_LINE_BYTES, log); number++) {
        const char *text = g_strstrip(line);

        if (g_str_has_prefix(text, "\xef\xbb\xbf"))
            text += 3;
        if (*text && !add_line(replay, text, &reason))
            return error_set(err, "cannot replay %s:%zu: %.700s", name, number, reason.message);
    }
    return !ferror(log) || error_set(err, "cannot read %s: %s", name, strerror(errno));
}

char *replay_spec(FILE *log, const char *name, struct error *err)
{
    g_autoptr(GPtrArray) rules = g_ptr_array_new_with_free_func(merged_free);
    g_autoptr(GHashTable) by_rest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autoptr(GHashTable) pids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);

    if (!add_lines(&(struct replay){rules, by_rest, pids}, log, name, err))
        return nullptr;

    GString *spec = g_string_new("");

    for (size_t index = 0; index < rules->len; index++) {
        const struct merged *merged = rules->pdata[index];

        g_string_append_printf(spec, "%s%s\n", merged->head_and_calls->str, merged->tail);
    }
    return g_string_free(spec, false);
}
