/* The schema of each of the model's objects. */
#include "model/model.h"
#include "model/schema.h"

/* A member's name is its key in files, so renaming one needs a new schema number. */
#define FIELD(owner, member, kind)                                                                 \
    .name = #member, .offset = offsetof(struct owner, member), .type = FIELD_##kind

static const struct field frame_fields[] = {
    {FIELD(frame, module, NAME)},   {FIELD(frame, offset, UINT64)},
    {FIELD(frame, function, NAME)}, {FIELD(frame, function_offset, UINT64)},
    {FIELD(frame, file, NAME)},     {FIELD(frame, line, INT)},
    {FIELD(frame, column, INT)},    {FIELD(frame, source, NAME)},
    {FIELD(frame, python, BOOL)},   {FIELD(frame, inlined, BOOL)},
    {FIELD(frame, foreign, BOOL)},  {0},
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
    {FIELD(finding, rule, STRING)},
    {FIELD(finding, advice, STRING)},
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
    {FIELD(trial, kind, STRING)},
    {FIELD(trial, test, STRING)},
    {FIELD(trial, rank, RANK)},
    {FIELD(trial, verdict, ENUM), .words = verdict_names, .required = true},
    {FIELD(trial, rule, STRING)},
    {FIELD(trial, reason, STRING)},
    {FIELD(trial, accepted, BOOL)},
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

static const struct field gpu_call_fields[] = {
    {FIELD(gpu_call, function, STRING), .required = true},
    {FIELD(gpu_call, stack, STACK), .items = &frame_schema},
    {FIELD(gpu_call, sites, STRINGS)},
    {0},
};
const struct schema gpu_call_schema = {sizeof(struct gpu_call), false, gpu_call_fields};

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
    {FIELD(sweep, narrowed, BOOL)},
    {FIELD(sweep, changed_since, STRING)},
    {FIELD(sweep, duration_s, SECONDS)},
    {FIELD(sweep, gaps, OBJECTS), .items = &gap_schema},
    {FIELD(sweep, unmodelled, STRINGS)},
    {FIELD(sweep, clean_runs, OBJECTS), .items = &clean_run_schema},
    {FIELD(sweep, trials, OBJECTS), .items = &trial_schema, .required = true},
    {FIELD(sweep, sites, OBJECTS), .items = &site_schema},
    {FIELD(sweep, calls, OBJECTS), .items = &gpu_call_schema},
    {0},
};
const struct schema sweep_schema = {sizeof(struct sweep), false, sweep_fields};
