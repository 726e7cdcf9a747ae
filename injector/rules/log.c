#include "rules/log.h"

#include "base/process.h"
#include "stack/site.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char *log_path;

/* Opened anew for each line, since the program may close descriptors that it does not know. One
 * write to a file in append mode is never mixed with another process's. */
static bool append(const char *line, size_t length, struct error *err)
{
    int file = open(log_path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    ssize_t written = file < 0 ? -1 : write(file, line, length);
    int reason = written < 0 ? errno : ENOSPC;

    if (file >= 0)
        close(file);
    return written == (ssize_t)length ||
           error_set(err, "cannot write the fault log %s: %s", log_path, strerror(reason));
}

bool log_open(const char *path, struct error *err)
{
    char *folder = path[0] == '/' ? strdup("") : get_current_dir_name();
    bool is_named = folder && asprintf(&log_path, "%s%s%s", folder, *folder ? "/" : "", path) > 0;

    free(folder);
    if (!is_named)
        return error_set(err, "cannot find the fault log %s: %s", path, strerror(errno));
    return append("", 0, err);
}

static const char *origin_name(enum rule_origin origin)
{
    return origin == RULE_FROM_SPEC ? "spec" : origin == RULE_FROM_CONTROL ? "control" : "test";
}

/* Only a glob can hold a character that JSON would escape, and there '?' still matches it. */
static char *repeating_rule(const struct rule *rule, uint64_t number)
{
    char *text;

    if (asprintf(&text, "%s:%" PRIu64 "%s", rule->selector, number, rule->repeat) < 0)
        return nullptr;
    for (char *at = text; *at; at++)
        if (*at < ' ' || *at > '~' || *at == '"' || *at == '\\')
            *at = '?';
    return text;
}

void log_fault(const struct live_rule *live, struct invocation *invocation,
               const struct fault *fault)
{
    if (!log_path)
        return;

    const struct function *function = call_function(&invocation->call);

    struct error err = {"out of memory"};
    char *spec = repeating_rule(&live->rule, fault->number), *line;
    char rank[16] = "null";

    if (process_settings.rank >= 0)
        snprintf(rank, sizeof rank, "%d", process_settings.rank);
    if (!spec ||
        asprintf(&line,
                 "{\"schema\":1,\"pid\":%d,\"process\":\"%s\",\"rank\":%s,\"function\":\"%s\","
                 "\"call\":%" PRIu64 ",\"error\":%d,\"error_name\":\"%s\",\"origin\":\"%s\","
                 "\"site\":\"" SITE_ID_FORMAT "\",\"spec\":\"%s\"}\n",
                 getpid(), process_name(), rank, function_name(function), fault->number,
                 fault->error, catalog_status_name(function->library, fault->error),
                 origin_name(live->origin), site_id(site_of(invocation)), spec) < 0 ||
        !append(line, strlen(line), &err))
        process_fail(&err);
    free(spec);
    free(line);
}
