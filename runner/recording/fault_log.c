#include "recording/fault_log.h"

#include "model/intern.h"

#include <errno.h>
#include <glib.h>
#include <jansson.h>

constexpr int LOG_SCHEMA = 1;
constexpr int MAX_LINE_BYTES = 64 << 10;

static bool parse_line(const char *line, struct logged_fault *fault, struct error *err)
{
    const char *function = "", *error_name = "", *site = "", *spec, *process, *origin;
    json_error_t problem;
    json_auto_t *json = json_loads(line, 0, &problem);
    int schema;
    char *tail;

    if (!json || json_unpack_ex(json, &problem, 0, "{si}", "schema", &schema) != 0)
        return error_set(err, "it is not a line of a fault log: %s", problem.text);
    if (schema != LOG_SCHEMA)
        return error_set(err, "its schema, %d, needs a newer gpufault", schema);
    if (json_unpack_ex(json, &problem, 0, "{si ss ss ss s?s s?i s?s s?s}", "pid", &fault->pid,
                       "spec", &spec, "process", &process, "origin", &origin, "function", &function,
                       "error", &fault->error, "error_name", &error_name, "site", &site) != 0)
        return error_set(err, "it is not a line of a fault log: %s", problem.text);
    if (!strchr(spec, ':') || strpbrk(spec, ",;#\r\n") || strpbrk(process, ":,;#\r\n"))
        return error_set(err, "its spec is not one rule");

    g_autofree char *selector = g_strndup(spec, strcspn(spec, ":"));

    fault->function = intern(function);
    fault->error_name = intern(error_name);
    fault->selector = intern(selector);
    fault->number = strtoull(strchr(spec, ':') + 1, &tail, 10);
    fault->tail = intern(tail);
    fault->process = intern(process);
    fault->origin = intern(origin);
    fault->site = strtoull(site, nullptr, 16);
    return true;
}

bool fault_log_read(FILE *log, const char *name,
                    bool (*visit)(const struct logged_fault *, void *data, struct error *),
                    void *data, struct error *err)
{
    char line[MAX_LINE_BYTES];
    struct error reason;

    for (size_t number = 1; fgets(line, MAX_LINE_BYTES, log); number++) {
        const char *text = g_strstrip(line);
        struct logged_fault fault = {};

        if (g_str_has_prefix(text, "\xef\xbb\xbf"))
            text += 3;
        if (*text && !(parse_line(text, &fault, &reason) && visit(&fault, data, &reason)))
            return error_set(err, "cannot replay %s:%zu: %.700s", name, number, reason.message);
    }
    return !ferror(log) || error_set(err, "cannot read %s: %s", name, g_strerror(errno));
}
