#include "model/intern.h"
#include "model/json.h"
#include "model/schema.h"
#include "model/text_file.h"

#include <limits.h>
#include <string.h>

static bool object_from_json(const struct schema *schema, void *object, const json_t *json,
                             struct error *err);

static bool enum_from_json(const char *const *words, int *member, const json_t *json,
                           struct error *err)
{
    if (!json_is_string(json))
        return error_set(err, "expected a word");
    for (*member = 0; words[*member]; ++*member)
        if (strcmp(words[*member], json_string_value(json)) == 0)
            return true;
    return error_set(err, "'%.60s' is not a word that this release knows", json_string_value(json));
}

static bool list_from_json(const struct schema *items, GPtrArray *list, const json_t *json,
                           struct error *err)
{
    if (!json_is_array(json))
        return error_set(err, "expected an array");
    for (size_t i = 0; i < json_array_size(json); i++) {
        const json_t *item = json_array_get(json, i);

        if (items) {
            if (!object_from_json(items, object_add(list, items), item, err))
                return error_append(err, ", in item %zu", i + 1);
        } else if (json_is_string(item)) {
            g_ptr_array_add(list, g_strdup(json_string_value(item)));
        } else {
            return error_set(err, "expected a string, in item %zu", i + 1);
        }
    }
    return true;
}

static bool words_from_json(char ***member, const json_t *json, struct error *err)
{
    GPtrArray *words = g_ptr_array_new();
    bool read = list_from_json(nullptr, words, json, err);

    g_ptr_array_add(words, nullptr);
    *member = (char **)g_ptr_array_free(words, false);
    return read;
}

static bool member_from_json(const struct field *field, void *member, const json_t *json,
                             struct error *err)
{
    json_int_t integer = json_integer_value(json);

    switch (field->type) {
    case FIELD_BOOL:
        *(bool *)member = json_is_true(json);
        return json_is_boolean(json) || error_set(err, "expected true or false");
    case FIELD_INT:
    case FIELD_RANK:
        *(int *)member = (int)integer;
        return (json_is_integer(json) && integer >= 0 && integer <= INT_MAX / 2) ||
               error_set(err, "expected a whole number from 0 to %d", INT_MAX / 2);
    case FIELD_UINT64:
        *(uint64_t *)member = integer;
        return json_is_integer(json) || error_set(err, "expected a whole number");
    case FIELD_SECONDS:
        *(double *)member = json_number_value(json);
        return (json_is_number(json) && *(double *)member >= 0 && *(double *)member <= INT_MAX) ||
               error_set(err, "expected a number of seconds");
    case FIELD_ENUM:
        return enum_from_json(field->words, member, json, err);
    case FIELD_STRING:
        *(char **)member = g_strdup(json_string_value(json));
        return json_is_string(json) || error_set(err, "expected a string");
    case FIELD_NAME:
        *(const char **)member = intern(json_string_value(json));
        return json_is_string(json) || error_set(err, "expected a string");
    case FIELD_WORDS:
        return words_from_json(member, json, err);
    case FIELD_STACK:
        *(GPtrArray **)member = stack_new();
        break;
    case FIELD_STRINGS:
    case FIELD_OBJECTS:
        break;
    }
    return list_from_json(field->items, *(GPtrArray **)member, json, err);
}

static bool object_from_json(const struct schema *schema, void *object, const json_t *json,
                             struct error *err)
{
    if (!json_is_object(json))
        return error_set(err, "expected an object");
    for (const struct field *field = schema->fields; field->name; field++) {
        const json_t *value = json_object_get(json, field->name);

        if (!value || json_is_null(value)) {
            if (field->required)
                return error_set(err, "\"%s\" is missing", field->name);
        } else if (!member_from_json(field, (char *)object + field->offset, value, err)) {
            return error_append(err, ", in \"%s\"", field->name);
        }
    }
    return true;
}

static bool sweep_fill(struct sweep *sweep, const json_t *json, struct error *err)
{
    json_int_t schema = json_integer_value(json_object_get(json, "schema"));

    if (schema < 1)
        return error_set(err, "it has no \"schema\" number, so --json did not write it");
    if (schema > MODEL_SCHEMA)
        return error_set(err, "it has schema %lld, which needs a later release of gpufault",
                         schema);
    if (!object_from_json(&sweep_schema, sweep, json, err))
        return false;
    if (sweep->shard > sweep->shard_count || (sweep->shard == 0 && sweep->shard_count > 0))
        return error_set(err, "there is no shard %d of %d", sweep->shard, sweep->shard_count);
    if (json_is_true(json_object_get(json, "partial")) && !sweep_is_partial(sweep))
        sweep_add_gap(sweep, GAP_INTERRUPTED, "the report is marked partial");
    /* Schema 1 shows only in its sites that flags narrowed it. */
    for (unsigned i = 0; schema == 1 && i < sweep->sites->len; i++) {
        const struct site *site = sweep->sites->pdata[i];

        sweep->narrowed |= site->skipped && g_str_has_suffix(site->skipped, "was not chosen");
    }
    return true;
}

struct sweep *sweep_from_json(const json_t *json, struct error *err)
{
    struct sweep *sweep = sweep_new();

    if (sweep_fill(sweep, json, err))
        return sweep;
    sweep_free(sweep);
    return nullptr;
}

struct sweep *sweep_load(const char *path, struct error *err)
{
    g_autoptr(GString) text = text_file_read(path, MODEL_FILE_LIMIT_MIB, err);

    if (!text)
        return nullptr;

    json_error_t syntax;
    json_auto_t *json = json_loadb(text->str, text->len, JSON_REJECT_DUPLICATES, &syntax);
    struct error problem;
    struct sweep *sweep = json ? sweep_from_json(json, &problem) : nullptr;

    if (!json)
        error_set(err, "%s:%d: not a whole JSON report: %s", path, syntax.line, syntax.text);
    else if (!sweep)
        error_set(err, "cannot use the report %s: %s", path, problem.message);
    return sweep;
}
