#include "model/schema.h"

#include <stdint.h>
#include <string.h>

/* Each object follows a pointer to its schema, so that one function frees them all. */
struct box {
    const struct schema *schema;
    uint64_t object[];
};

void *object_new(const struct schema *schema)
{
    struct box *box = g_malloc0(sizeof *box + schema->size);

    box->schema = schema;
    for (const struct field *field = schema->fields; field->name; field++) {
        void *member = (char *)box->object + field->offset;

        if (field->type == FIELD_RANK)
            *(int *)member = NO_RANK;
        else if (field->type == FIELD_STRINGS)
            *(GPtrArray **)member = g_ptr_array_new_with_free_func(g_free);
        else if (field->type == FIELD_OBJECTS)
            *(GPtrArray **)member = g_ptr_array_new_with_free_func(object_free);
    }
    return box->object;
}

void object_free(void *object)
{
    if (!object)
        return;

    struct box *box = (struct box *)((char *)object - offsetof(struct box, object));

    for (const struct field *field = box->schema->fields; field->name; field++) {
        void *member = (char *)object + field->offset;

        if (field->type == FIELD_STRING)
            g_free(*(char **)member);
        else if (field->type == FIELD_WORDS)
            g_strfreev(*(char ***)member);
        else if (field->type == FIELD_STRINGS || field->items)
            g_clear_pointer((GPtrArray **)member, g_ptr_array_unref);
    }
    g_free(box);
}

static GPtrArray *list_copy(const struct schema *items, const GPtrArray *list)
{
    GPtrArray *copy = g_ptr_array_new_full(list->len, items ? object_free : g_free);

    for (unsigned i = 0; i < list->len; i++)
        g_ptr_array_add(copy,
                        items ? object_copy(items, list->pdata[i]) : g_strdup(list->pdata[i]));
    return copy;
}

void *object_copy(const struct schema *schema, const void *object)
{
    struct box *box = g_malloc(sizeof *box + schema->size);

    box->schema = schema;
    memcpy(box->object, object, schema->size);
    for (const struct field *field = schema->fields; field->name; field++) {
        void **member = (void **)((char *)box->object + field->offset);

        if (field->type == FIELD_STRING)
            *member = g_strdup(*member);
        else if (field->type == FIELD_WORDS)
            *member = g_strdupv(*member);
        else if (field->type == FIELD_STACK && *member)
            g_ptr_array_ref(*member);
        else if (field->type == FIELD_STRINGS || field->type == FIELD_OBJECTS)
            *member = list_copy(field->items, *member);
    }
    return box->object;
}

void *object_add(GPtrArray *list, const struct schema *schema)
{
    void *object = object_new(schema);

    g_ptr_array_add(list, object);
    return object;
}
