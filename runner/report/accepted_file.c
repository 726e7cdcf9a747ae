#include "report/accepted_file.h"

#include "model/policy.h"
#include "model/text_file.h"
#include "report/formats.h"

#include <string.h>

constexpr int COUNT_LIMIT = 1000000;

static bool entry_check(json_t *entry, struct error *err)
{
    json_int_t count = 1, version;
    const char *kind_name;
    const char *text;
    json_error_t problem;
    enum finding_kind kind;

    if (json_unpack_ex(entry, &problem, JSON_STRICT, "{ss ss s?s s?s s?s s?s s?s s?s s?I s?I}",
                       "kind", &kind_name, "call", &text, "file", &text, "function", &text,
                       "caller", &text, "source", &text, "cause", &text, "why", &text, "count",
                       &count, "version", &version) != 0)
        return error_set(err, "%s", problem.text);
    if (count < 1 || count > COUNT_LIMIT)
        return error_set(err, "\"count\" must be a whole number from 1 to %d", COUNT_LIMIT);
    if (!finding_kind_parse(kind_name, &kind, err))
        return false;
    json_object_set_new(entry, "kind", json_string(finding_kind_names[kind]));
    return true;
}

static bool document_check(const json_t *document, struct error *err)
{
    json_int_t version = json_integer_value(json_object_get(document, "version"));
    json_t *entries = json_object_get(document, "accepted");

    if (version > ACCEPTED_VERSION)
        return error_set(err, "it has version %lld, which needs a later release of gpufault",
                         version);
    if (version < 1 || !json_is_array(entries))
        return error_set(err,
                         "it lacks the \"version\" and \"accepted\" that --write-accepted writes");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        if (!entry_check(json_array_get(entries, i), err))
            return error_append(err, ", in entry %zu", i + 1);
        if (version < ACCEPTED_VERSION)
            json_object_set_new(json_array_get(entries, i), "version", json_integer(version));
    }
    return true;
}

static json_t *accepted_parse(const char *text, struct error *err)
{
    if (text[strspn(text, " \t\r\n")] == '\0')
        return json_array();

    json_error_t syntax;
    json_auto_t *document = json_loads(text, JSON_REJECT_DUPLICATES, &syntax);

    if (!document)
        error_set(err, "line %d is not JSON: %s", syntax.line, syntax.text);
    else if (document_check(document, err))
        return json_incref(json_object_get(document, "accepted"));
    return nullptr;
}

json_t *accepted_load(const char *path, struct error *err)
{
    g_autoptr(GString) text = text_file_read(path, ACCEPTED_FILE_LIMIT_MIB, err);
    struct error problem;
    json_t *entries = text ? accepted_parse(text->str, &problem) : nullptr;

    if (text && !entries)
        error_set(err, "%s is not a file of accepted findings: %s", path, problem.message);
    return entries;
}

void accepted_write(GString *out, json_t *entries)
{
    json_append(out, json_pack("{si sO}", "version", ACCEPTED_VERSION, "accepted", entries));
}
