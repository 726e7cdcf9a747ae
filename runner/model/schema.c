#include "model/schema.h"

#include "model/model.h"

#include <string.h>

/* A member's name is its key in files, so renaming one needs a new schema number. */
#define FIELD(owner, member, kind)                                                                 \
    .name = #member, .offset = offsetof(struct owner, member), .type = FIELD_##kind

static const struct field frame_fields[] = {
    {FIELD(frame, module, NAME)},
    {FIELD(frame, offset, UINT64)},
    {FIELD(frame, function, NAME)},
    {FIELD(frame, function_offset, UINT64)},
    {FIELD(frame, file, NAME)},
    {FIELD(frame, line, INT)},
    {FIELD(frame, column, INT)},
    {FIELD(frame, source, NAME)},
    {FIELD(frame, inlined, BOOL)},
    {FIELD(frame, foreign, BOOL)},
    {0},
};
const struct schema frame_schema = {sizeof(struct frame), true, frame_fields};

static const struct field location_fields[] = {
    {FIELD(location, message, STRING), .required = true},
    {FIELD(location, is_cause, BOOL)},
    {FIELD(location, stack, STACK), .items = &frame_schema},
    {0},
};
const struct schema location_schema = {sizeof(struct location), false, location_fields};

static const struct field finding_fields[] = {
    {FIELD(finding, kind, ENUM), .words = finding_kind_names, .required = true},
    {FIELD(finding, message, STRING), .required = true},
    {FIELD(finding, accepted, BOOL)},
    {FIELD(finding, promoted, BOOL)},
    {FIELD(finding, locations, OBJECTS), .items = &location_schema},
    {0},
};
const struct schema finding_schema = {sizeof(struct finding), false, finding_fields};

static const struct field rank_state_fields[] = {
    {FIELD(rank_state, rank, RANK)},
    {FIELD(rank_state, failed, BOOL)},
    {FIELD(rank_state, state, STRING)},
    {FIELD(rank_state, waits_in, STRING)},
    {FIELD(rank_state, polled, BOOL)},
    {FIELD(rank_state, aborted, BOOL)},
    {FIELD(rank_state, stack, STACK), .items = &frame_schema},
    {0},
};
const struct schema rank_state_schema = {sizeof(struct rank_state), false, rank_state_fields};

static const struct field injected_fault_fields[] = {
    {FIELD(injected_fault, function, STRING), .required = true},
    {FIELD(injected_fault, error, STRING)},
    {FIELD(injected_fault, spec, STRING)},
    {FIELD(injected_fault, site, STRING)},
    {FIELD(injected_fault, stack, STACK), .items = &frame_schema},
    {0},
};
const struct schema injected_fault_schema = {sizeof(struct injected_fault), false,
                                             injected_fault_fields};

static const struct field trial_fields[] = {
    {FIELD(trial, function, STRING), .required = true},
    {FIELD(trial, error, STRING)},
    {FIELD(trial, spec, STRING), .required = true},
    {FIELD(trial, site, STRING)},
    {FIELD(trial, test, STRING)},
    {FIELD(trial, rank, RANK)},
    {FIELD(trial, verdict, ENUM), .words = verdict_names, .required = true},
    {FIELD(trial, reason, STRING)},
    {FIELD(trial, engine, ENUM), .words = engine_names},
    {FIELD(trial, exit_status, INT)},
    {FIELD(trial, signal, INT)},
    {FIELD(trial, duration_s, SECONDS)},
    {FIELD(trial, stack, STACK), .items = &frame_schema},
    {FIELD(trial, findings, OBJECTS), .items = &finding_schema, .required = true},
    {FIELD(trial, notes, OBJECTS), .items = &finding_schema},
    {FIELD(trial, output, STRING)},
    {FIELD(trial, ranks, OBJECTS), .items = &rank_state_schema},
    {FIELD(trial, seed, STRING)},
    {FIELD(trial, faults_fired, INT)},
    {FIELD(trial, faults, OBJECTS), .items = &injected_fault_schema},
    {0},
};
const struct schema trial_schema = {sizeof(struct trial), false, trial_fields};

static const struct field site_fields[] = {
    {FIELD(site, id, STRING), .required = true},
    {FIELD(site, function, STRING), .required = true},
    {FIELD(site, test, STRING)},
    {FIELD(site, calls, UINT64)},
    {FIELD(site, skipped, STRING)},
    {FIELD(site, stack, STACK), .items = &frame_schema},
    {0},
};
const struct schema site_schema = {sizeof(struct site), false, site_fields};

static const struct field clean_run_fields[] = {
    {FIELD(clean_run, test, STRING)},        {FIELD(clean_run, command, WORDS)},
    {FIELD(clean_run, directory, STRING)},   {FIELD(clean_run, environment, WORDS)},
    {FIELD(clean_run, suite, STRING)},       {FIELD(clean_run, config, STRING)},
    {FIELD(clean_run, device, STRING)},      {FIELD(clean_run, input, STRING)},
    {FIELD(clean_run, exit_status, INT)},    {FIELD(clean_run, signal, INT)},
    {FIELD(clean_run, duration_s, SECONDS)}, {FIELD(clean_run, calls, UINT64)},
    {FIELD(clean_run, output, STRING)},      {0},
};
const struct schema clean_run_schema = {sizeof(struct clean_run), false, clean_run_fields};

static const struct field gap_fields[] = {
    {FIELD(gap, kind, ENUM), .words = gap_kind_names, .required = true},
    {FIELD(gap, message, STRING), .required = true},
    {0},
};
const struct schema gap_schema = {sizeof(struct gap), false, gap_fields};

static const struct field sweep_fields[] = {
    {FIELD(sweep, mode, ENUM), .words = mode_names},
    {FIELD(sweep, device, STRING), .required = true},
    {FIELD(sweep, memory, STRING)},
    {FIELD(sweep, random_spec, STRING)},
    {FIELD(sweep, shard, INT)},
    {FIELD(sweep, shard_count, INT)},
    {FIELD(sweep, plan, STRING)},
    {FIELD(sweep, duration_s, SECONDS)},
    {FIELD(sweep, gaps, OBJECTS), .items = &gap_schema},
    {FIELD(sweep, unmodelled, STRINGS)},
    {FIELD(sweep, clean_runs, OBJECTS), .items = &clean_run_schema},
    {FIELD(sweep, trials, OBJECTS), .items = &trial_schema, .required = true},
    {FIELD(sweep, sites, OBJECTS), .items = &site_schema},
    {0},
};
const struct schema sweep_schema = {sizeof(struct sweep), false, sweep_fields};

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
