/* The model's objects described as data. Making, freeing, reading and writing all follow it. */
#pragma once

#include <glib.h>

constexpr int NO_RANK = -1;

enum field_type {
    FIELD_BOOL,
    FIELD_INT,     /* int, not negative */
    FIELD_RANK,    /* int, NO_RANK when absent */
    FIELD_UINT64,  /* uint64_t */
    FIELD_SECONDS, /* double */
    FIELD_ENUM,    /* stored as one of `words` */
    FIELD_STRING,  /* char * */
    FIELD_NAME,    /* interned const char * */
    FIELD_WORDS,   /* char ** */
    FIELD_STRINGS, /* GPtrArray of char * */
    FIELD_STACK,   /* GPtrArray of `items`, which may be NULL */
    FIELD_OBJECTS, /* GPtrArray of `items` */
};

struct field {
    const char *name; /* NULL ends a table */
    size_t offset;
    enum field_type type;
    bool required; /* in a file; readers of a loaded model may rely on it */
    const char *const *words;
    const struct schema *items;
};

struct schema {
    size_t size;
    bool sparse; /* zeros are left out of files */
    const struct field *fields;
};

extern const struct schema frame_schema, location_schema, finding_schema, rank_state_schema,
    injected_fault_schema, trial_schema, site_schema, gpu_call_schema, clean_run_schema, gap_schema,
    sweep_schema;

void *object_new(const struct schema *schema);
void object_free(void *object);

/* The copy shares only stacks with the original. */
void *object_copy(const struct schema *schema, const void *object);

/* Adds a new object to `list`, which owns it. */
void *object_add(GPtrArray *list, const struct schema *schema);
