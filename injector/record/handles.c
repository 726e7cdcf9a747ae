#include "record/handles.h"

#include "hash.h"
#include "ledger/ledger.h"
#include "record/file.h"

constexpr int RELEASED_CELLS = 4096;
constexpr int FAILED_OUTPUT_CELLS = 16;

/* Both tables forget: a newer handle takes the cell of an older one. Nothing is locked, since a
 * torn cell matches no handle, and a match is confirmed against the ledger. */
struct bad_handle {
    _Atomic uint64_t handle;
    _Atomic unsigned kind; /* RESOURCE_NONE in an empty cell */
    struct site_record *_Atomic cause;
};

static struct bad_handle released[RELEASED_CELLS], failed_outputs[FAILED_OUTPUT_CELLS];
static _Atomic unsigned failed_output_count;

static struct bad_handle *released_cell(uint64_t handle)
{
    return &released[hash_step(0, handle) % RELEASED_CELLS];
}

static void cell_fill(struct bad_handle *cell, unsigned kind, uint64_t handle,
                      struct site_record *cause)
{
    cell->kind = RESOURCE_NONE;
    cell->handle = handle;
    cell->cause = cause;
    cell->kind = cause ? kind : RESOURCE_NONE;
}

static void on_ledger_change(const struct resource *resource, enum ledger_change change,
                             struct invocation *cause)
{
    struct site_record *site = recording ? entries_find_site(resource->site) : nullptr;

    if (!site)
        return;
    if (change == LEDGER_ACQUIRED)
        entries_count_held(site, &site->counts.acquired);
    else if (!resource->release_failed)
        entries_count_held(site, change == LEDGER_RELEASED || change == LEDGER_RELEASE_FAILED
                                     ? &site->counts.released
                                     : &site->counts.reset);
    if ((change == LEDGER_RELEASED || change == LEDGER_RESET) && cause->site)
        cell_fill(released_cell(resource->handle), resource->kind, resource->handle,
                  entries_find_site(cause->site));
}

void handles_start(void)
{
    static bool has_started;

    if (has_started)
        memset(released, 0, sizeof released);
    has_started = true;
    failed_output_count = 0;
    ledger_observe(on_ledger_change);
}

static bool is_address(unsigned kind)
{
    return kind == RESOURCE_DEVICE_MEMORY || kind == RESOURCE_PINNED_MEMORY ||
           kind == RESOURCE_REGISTERED_MEMORY || kind == RESOURCE_ADDRESS_RANGE;
}

static bool takes_handle(const struct parameter *parameter)
{
    return parameter->resource && parameter->pointee_size == 0 && parameter->role != ROLE_ACQUIRED;
}

static bool may_take_address(const struct parameter *parameter)
{
    if (parameter->resource)
        return takes_handle(parameter) && is_address(parameter->resource);
    return parameter->kind == PARAMETER_INPUT || parameter->kind == PARAMETER_OUTPUT ||
           strstr(catalog_text(parameter->type), "CUdeviceptr");
}

static bool cell_matches(const struct bad_handle *cell, const struct parameter *parameter,
                         uint64_t value)
{
    unsigned kind = cell->kind;

    return kind && cell->handle == value &&
           (is_address(kind) ? may_take_address(parameter) : kind == parameter->resource) &&
           !ledger_find(kind, value, nullptr);
}

static void note_use(enum event_kind kind, struct site_record *site, const struct bad_handle *cell,
                     int code)
{
    entries_event(site, cell->cause,
                  (struct event_record){.kind = kind, .code = code, .detail = cell->kind});
}

static void check_argument(const struct parameter *parameter, uint64_t value,
                           struct site_record *site, int code)
{
    const struct bad_handle *cell = released_cell(value);
    unsigned count = failed_output_count;

    for (unsigned age = 0; age < count && age < FAILED_OUTPUT_CELLS; age++) {
        const struct bad_handle *output = &failed_outputs[(count - 1 - age) % FAILED_OUTPUT_CELLS];

        /* A communicator whose making failed may still need to be aborted. */
        if (parameter->role == ROLE_RELEASED && output->kind == RESOURCE_COMMUNICATOR &&
            parameter->resource == RESOURCE_COMMUNICATOR && output->handle == value)
            return;
        if (cell_matches(output, parameter, value)) {
            note_use(EVENT_USED_OUTPUT, site, output, code);
            return;
        }
    }
    if (cell_matches(cell, parameter, value))
        note_use(EVENT_USED_RELEASED, site, cell, code);
    else if (code && parameter->role == ROLE_RELEASED && parameter->resource &&
             !ledger_find(parameter->resource, value, nullptr))
        note_use(EVENT_USED_UNKNOWN, site, &(struct bad_handle){.kind = parameter->resource}, code);
}

void handles_check(const struct call *call, struct site_record *site)
{
    for (unsigned index = 0; index < call->symbol->parameter_count; index++) {
        const struct parameter *parameter = symbol_parameter(call->symbol, index);

        /* A descriptor may live in the program's own memory, at an address that a freed one had. */
        if (takes_handle(parameter) && !is_address(parameter->resource) &&
            parameter->resource != RESOURCE_DESCRIPTOR && call_integer(call, index))
            check_argument(parameter, call_integer(call, index), site, 0);
    }
}

void handles_check_refused(const struct call *call, struct site_record *site, int code)
{
    const struct library *library = function_library(call_function(call));
    const struct status *status = catalog_find_status(call_function(call)->library, code);

    if ((status && status->sticky) || code == library->oom)
        return;
    for (unsigned index = 0; index < call->symbol->parameter_count; index++) {
        const struct parameter *parameter = symbol_parameter(call->symbol, index);
        uint64_t value = call_integer(call, index);

        /* Clean-up code may release what it never got, and NULL is the default stream. */
        if (!value && (parameter->role == ROLE_RELEASED || parameter->resource == RESOURCE_STREAM))
            continue;
        if (takes_handle(parameter) || may_take_address(parameter))
            check_argument(parameter, value, site, code);
    }
}

void handles_note_failed_output(const struct call *call, struct site_record *site)
{
    int index = symbol_find_role(call->symbol, ROLE_ACQUIRED);

    if (symbol_parameter(call->symbol, index)->pointee_size > 0)
        cell_fill(&failed_outputs[failed_output_count++ % FAILED_OUTPUT_CELLS],
                  call_function(call)->acquires, call_load(call, index), site);
}

void handles_note_outputs(const struct call *call)
{
    for (unsigned index = 0; index < call->symbol->parameter_count; index++) {
        const struct parameter *parameter = symbol_parameter(call->symbol, index);

        if (!parameter->resource || parameter->kind != PARAMETER_OUTPUT || !parameter->pointee_size)
            continue;

        uint64_t handle = call_load(call, index);

        if (released_cell(handle)->handle == handle)
            released_cell(handle)->kind = RESOURCE_NONE;
    }
}
