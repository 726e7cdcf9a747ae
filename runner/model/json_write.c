#include "model/json.h"
#include "model/schema.h"

static json_t *object_to_json(const struct schema *schema, const void *object);

json_t *json_text(const char *bytes)
{
    g_autofree char *text = g_utf8_make_valid(bytes ? bytes : "", -1);

    return json_string(text);
}

static json_t *list_to_json(const struct schema *items, void *const *list, size_t count)
{
    json_t *array = json_array();

    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, items ? object_to_json(items, list[i]) : json_text(list[i]));
    return array;
}

/* Returns NULL for a member that is left out. */
static json_t *member_to_json(const struct field *field, const void *member)
{
    switch (field->type) {
    case FIELD_BOOL:
        return json_boolean(*(const bool *)member);
    case FIELD_INT:
    case FIELD_RANK:
        return *(const int *)member < 0 ? nullptr : json_integer(*(const int *)member);
    case FIELD_UINT64:
        return json_integer(*(const json_int_t *)member);
    case FIELD_SECONDS:
        return json_real(*(const double *)member);
    case FIELD_ENUM:
        return json_string(field->words[*(const int *)member]);
    case FIELD_STRING:
    case FIELD_NAME: {
        const char *text = *(const char *const *)member;

        return text || field->required ? json_text(text) : nullptr;
    }
    case FIELD_WORDS: {
        char **words = *(char **const *)member;

        return words ? list_to_json(nullptr, (void **)words, g_strv_length(words)) : nullptr;
    }
    case FIELD_STRINGS:
    case FIELD_STACK:
    case FIELD_OBJECTS: {
        const GPtrArray *list = *(GPtrArray *const *)member;

        return list ? list_to_json(field->items, list->pdata, list->len) : json_array();
    }
    }
    return nullptr;
}

static bool is_zero(const json_t *value)
{
    return json_is_false(value) || (json_is_integer(value) && json_integer_value(value) == 0);
}

static json_t *object_to_json(const struct schema *schema, const void *object)
{
    json_t *json = json_object();

    for (const struct field *field = schema->fields; field->name; field++) {
        json_auto_t *value = member_to_json(field, (const char *)object + field->offset);

        if (value && !(schema->sparse && is_zero(value)))
            json_object_set_nocheck(json, field->name, value);
    }
    return json;
}

/* Takes over `value`. */
static void dump(FILE *stream, json_t *value, size_t flags)
{
    json_dumpf(value, stream, flags | JSON_ENCODE_ANY | JSON_REAL_PRECISION(9));
    json_decref(value);
}

static void write_objects(FILE *stream, const struct field *field, const GPtrArray *list)
{
    fprintf(stream, ",\n\"%s\": [", field->name);
    for (unsigned i = 0; i < list->len; i++) {
        fputs(i > 0 ? ",\n " : "\n ", stream);
        dump(stream, object_to_json(field->items, list->pdata[i]), 0);
    }
    fputc(']', stream);
}

static void write_member(FILE *stream, const char *name, json_t *value)
{
    if (!value)
        return;
    fprintf(stream, ",\n\"%s\": ", name);
    dump(stream, value, JSON_INDENT(1));
}

void sweep_write_json(FILE *stream, const struct sweep *sweep, json_t *extra)
{
    const char *name;
    json_t *value;

    fprintf(stream, "{\"schema\": %d", MODEL_SCHEMA);
    json_object_foreach (extra, name, value)
        write_member(stream, name, json_incref(value));
    write_member(stream, "partial", json_boolean(sweep_is_partial(sweep)));
    for (const struct field *field = sweep_schema.fields; field->name; field++) {
        const void *member = (const char *)sweep + field->offset;

        if (field->type == FIELD_OBJECTS)
            write_objects(stream, field, *(GPtrArray *const *)member);
        else
            write_member(stream, field->name, member_to_json(field, member));
    }
    fputs("}\n", stream);
}
