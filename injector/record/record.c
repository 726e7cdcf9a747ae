#include "record/record.h"

#include "device/device.h"
#include "device/last_error.h"
#include "intercept/patch.h"
#include "ledger/ledger.h"
#include "ledger/scopes.h"
#include "record/device_switches.h"
#include "record/endings.h"
#include "record/file.h"
#include "record/handlers.h"
#include "record/handles.h"
#include "record/marks.h"
#include "record/owners.h"
#include "record/status_use.h"

#include <pthread.h>

static _Atomic uint64_t last_wait_order;

/* Captures and groups are counted at the site that began them, as resources are. */
static void count_scope(const struct site *begun_at, bool has_ended)
{
    struct site_record *site = recording ? entries_find_site(begun_at) : nullptr;

    if (site)
        entries_count_held(site, has_ended ? &site->counts.released : &site->counts.acquired);
}

static void watch_process(void)
{
    pthread_atfork(nullptr, nullptr, recording_detach);
    endings_watch();
}

void record_prepare(void)
{
    owners_watch();
}

bool recording_move(const char *folder)
{
    if (!recording_reopen(folder))
        return false;
    entries_continue();
    return !recording->incomplete;
}

bool record_start(const char *folder, struct error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    recording_detach();
    entries_start();
    scopes_observe(count_scope);
    handles_start();
    marks_start();
    last_wait_order = 0;
    if (!recording_open(folder, err))
        return false;
    pthread_once(&once, watch_process);

    return true;
}

/* False if this call is not being recorded. */
static bool find_records(struct invocation *invocation, struct thread_state **thread,
                         struct site_record **site)
{
    if (!recording || invocation->nested || (call_function(&invocation->call)->traits & TRAIT_GLUE))
        return false;
    *site = entries_site(site_of(invocation));
    *thread = entries_thread();
    return *site && *thread;
}

/* The runtime and the driver number their statuses alike, as do cuBLAS and cuBLASLt. */
static unsigned status_family(unsigned library)
{
    if (library == LIBRARY_DRIVER)
        return LIBRARY_RUNTIME;
    return library == LIBRARY_CUBLASLT ? LIBRARY_CUBLAS : library;
}

static void note_text_request(const struct thread_state *thread, const struct call *call,
                              struct site_record *site)
{
    if (!thread->failed || call->symbol->parameter_count == 0)
        return;

    const struct function *failed = &catalog_functions[thread->failed->function];
    const struct function *asked = call_function(call);
    int code = (int)call_integer(call, 0);
    bool is_same_code = code == thread->failed_code;
    bool means_the_same =
        status_family(failed->library) == status_family(asked->library) ||
        (code == function_library(failed)->oom && code == function_library(asked)->oom);

    if (is_same_code && means_the_same)
        entries_event(site, thread->failed,
                      (struct event_record){.kind = EVENT_TEXT, .code = code});
    else if (is_same_code || code == 0)
        entries_event(site, thread->failed,
                      (struct event_record){.kind = EVENT_WRONG_TEXT, .code = code});
}

static bool uses_non_blocking_communicator(const struct call *call)
{
    int index = symbol_find_resource(call->symbol, RESOURCE_COMMUNICATOR);
    struct resource found;

    return index >= 0 && ledger_find(RESOURCE_COMMUNICATOR, call_integer(call, index), &found) &&
           found.is_non_blocking;
}

/* Whether "not finished yet" would be a true answer. In a group, NCCL gives it at the end. */
static bool may_be_pending(struct thread_state *thread, const struct call *call)
{
    uint64_t traits = call_function(call)->traits;
    unsigned ending = call->symbol->function == FN_ncclGroupEnd;

    if (traits & TRAIT_POLLS)
        return recording->last_work_order > last_wait_order;
    if (traits & TRAIT_COLLECTIVE)
        thread->has_non_blocking_work |= uses_non_blocking_communicator(call);
    if (!thread->has_non_blocking_work || scopes_group_depth() > ending)
        return false;
    thread->has_non_blocking_work = false;
    return true;
}

/* A copy that is not asynchronous has also waited for what came before it. */
static bool has_waited(const struct function *function)
{
    return (function->traits & TRAIT_WAIT) ||
           ((function->traits & TRAIT_COPY) && !strstr(function_name(function), "Async"));
}

static bool observes_work(const struct call *call)
{
    unsigned function = call->symbol->function;

    return has_waited(call_function(call)) || (call_function(call)->traits & TRAIT_POLLS) ||
           function == FN_cudaStreamAddCallback || function == FN_cuStreamAddCallback ||
           function == FN_cudaLaunchHostFunc || function == FN_cuLaunchHostFunc ||
           function == FN_ncclCommGetAsyncError;
}

/* A communicator that is still starting must not be asked. */
static bool has_peers(const struct invocation *invocation)
{
    const struct call *call = &invocation->call;
    int index = symbol_find_resource(call->symbol, RESOURCE_COMMUNICATOR), count = 0;
    struct resource found;

    return (call_function(call)->traits & TRAIT_COLLECTIVE) && index >= 0 &&
           ledger_find(RESOURCE_COMMUNICATOR, call_integer(call, index), &found) &&
           !found.is_non_blocking &&
           DEVICE_ASK(invocation->entry->module, FN_ncclCommCount, found.handle,
                      (uintptr_t)&count) == 0 &&
           count > 1;
}

static void count_call(const struct invocation *invocation, struct site_record *site,
                       uint64_t number)
{
    const struct call *call = &invocation->call;
    enum work_kind kind = function_work_kind(call_function(call));

    if (number == 1 && observes_work(call))
        site->flags |= SITE_OBSERVES;
    if (kind < WORK_KIND_COUNT &&
        atomic_fetch_add_explicit(&recording->needed_calls, 1, memory_order_relaxed) == 0)
        marks_write(WORK_MARK);
    if (number == 1 && has_peers(invocation))
        site->flags |= SITE_HAS_PEERS;
    if (number == 1 && scopes_captured_stream())
        site->flags |= SITE_IN_CAPTURE;
    if (!recording->faults)
        return;
    count_one(&site->counts.calls_after_fault);
    handlers_note_call(site);
}

void record_call_begin(struct invocation *invocation)
{
    const struct function *function = call_function(&invocation->call);
    struct thread_state *thread;
    struct site_record *site;

    if (!find_records(invocation, &thread, &site))
        return;

    uint64_t order = atomic_fetch_add_explicit(&recording->calls, 1, memory_order_relaxed) + 1;
    uint64_t number = count_one(&site->counts.calls);

    if (number == 1)
        site->counts.first_order = order;
    site->counts.last_order = order;
    count_call(invocation, site, number);
    site->last_thread = thread->id;
    thread->is_injecting = thread->is_lost = false;
    thread->record->site = site->id;
    thread->record->in_call = true;
    if (function->traits & TRAIT_COLLECTIVE)
        thread->record->last_collective = site->id;
    if (may_be_pending(thread, &invocation->call) && !site->counts.early_query)
        site->counts.early_query = number;
    if (function->traits & TRAIT_ERROR_TEXT)
        note_text_request(thread, &invocation->call, site);
    handles_check(&invocation->call, site);
}

/* An event about a status. What becomes of that is worked out only once a fault has fired. */
static void note_status(struct invocation *invocation, struct site_record *site,
                        const struct site_record *other, struct event_record event)
{
    if (!entries_event_is_new(site, event.kind))
        return;
    if (recording->faults)
        status_use_describe(invocation->site, &event);
    if (recording->faults && site->counts.calls > 1)
        event.loop_frame = status_use_outermost_loop(invocation->site);
    entries_event(site, other, event);
}

void record_fault(struct invocation *invocation, const struct fault *fault)
{
    struct thread_state *thread;
    struct site_record *site;

    if (fault->is_echo || !find_records(invocation, &thread, &site))
        return;
    if (recording->faults++ == 0)
        marks_write(FAULT_MARK);
    thread->is_injecting = true;
    thread->is_lost = fault->error != 0;
    thread->faulted = site;
    note_status(invocation, site, nullptr,
                (struct event_record){
                    .kind = EVENT_FAULT,
                    .code = fault->error,
                    .detail = fault->sticky * FAULT_STICKY | fault->deferred * FAULT_DEFERRED |
                              fault->lasts * FAULT_LASTING | fault->kills * FAULT_KILLS});
}

static void note_failure(struct thread_state *thread, struct invocation *invocation,
                         struct site_record *site, int code)
{
    const struct call *call = &invocation->call;
    const struct function *function = call_function(call);

    count_one(&site->counts.failures);
    handlers_note_failure(site);
    recording->failures++;
    if (recording->faults)
        count_one(&site->counts.failures_after_fault);
    if (!thread->is_injecting) {
        note_status(invocation, site, nullptr,
                    (struct event_record){.kind = EVENT_FAILURE, .code = code});
        handles_check_refused(call, site, code);
    }
    if (recording->faults && function->acquires)
        handles_note_failed_output(call, site);
    if (function->traits & TRAIT_ALLOC) {
        if (call_size_bytes(call) < thread->failed_bytes && entries_current(thread->failed) == site)
            count_one(&site->counts.smaller_retries);
        thread->failed_bytes = call_size_bytes(call);
    }
    thread->failed = site;
    thread->failed_code = code;
    if (function->library == LIBRARY_RUNTIME)
        thread->worked_since_slot = false;
}

static void note_success(struct thread_state *thread, const struct call *call,
                         struct site_record *site)
{
    const struct function *function = call_function(call);
    enum work_kind kind = function_work_kind(function);
    uint64_t order = site->counts.last_order;

    if (kind < WORK_KIND_COUNT && !thread->is_lost)
        atomic_fetch_add_explicit(&recording->work[kind], 1, memory_order_relaxed);
    if (function_does_work(function)) {
        atomic_store_explicit(&recording->last_work_order, order, memory_order_relaxed);
        atomic_fetch_add_explicit(&recording->progress, 1, memory_order_relaxed);
        thread->worked_since_slot = true;
        if (thread->faulted && !thread->is_injecting) {
            entries_event(thread->faulted, nullptr, (struct event_record){.kind = EVENT_RESUMED});
            thread->faulted = nullptr;
        }
    }
    if (has_waited(function))
        atomic_store_explicit(&last_wait_order, order, memory_order_relaxed);
    if (recording->faults)
        count_one(&site->counts.successes_after_fault);
    if (!function_does_work(function))
        handles_note_outputs(call);
}

void record_call_end(struct invocation *invocation, uint64_t result)
{
    const struct call *call = &invocation->call;
    const struct function *function = call_function(call);
    int code = function->traits & TRAIT_NO_STATUS ? 0 : (int)result;
    bool is_pending = function_says_pending(function, code);
    struct thread_state *thread;
    struct site_record *site;

    if (!find_records(invocation, &thread, &site))
        return;
    thread->record->in_call = false;
    if (invocation->is_unmodelled)
        entries_event(site, nullptr, (struct event_record){.kind = EVENT_UNMODELLED});
    if (invocation->read_uncomputed)
        recording->read_uncomputed = true;
    if (function->traits & TRAIT_ERROR_TEXT)
        return;
    if (function->traits & TRAIT_LAST_ERROR) {
        if (code)
            note_status(
                invocation, site, entries_find_site(last_error_origin()),
                (struct event_record){.kind = EVENT_SLOT_READ,
                                      .code = code,
                                      .detail = thread->worked_since_slot * SLOT_AFTER_WORK});
        return;
    }
    if (code == 0)
        note_success(thread, call, site);
    else if (!is_pending)
        note_failure(thread, invocation, site, code);
    device_switches_note(thread, call, site, code == 0 || is_pending);
    site->counts.devices |= 1ULL << (unsigned)thread->device % 64;
}

void gf_note_checked(const char *, int code)
{
    const struct thread_state *thread = recording ? entries_thread() : nullptr;

    if (thread && thread->failed && thread->failed_code == code)
        entries_event(entries_current(thread->failed), nullptr,
                      (struct event_record){.kind = EVENT_CHECKED, .code = code});
}
