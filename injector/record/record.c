#include "record/record.h"

#include "arch/caller_code.h"
#include "device/last_error.h"
#include "ledger/ledger.h"
#include "ledger/scopes.h"
#include "record/device_switches.h"
#include "record/endings.h"
#include "record/file.h"
#include "record/handles.h"
#include "stack/unwind.h"

#include <pthread.h>

static _Atomic uint64_t last_wait_order;

/* Captures and groups are counted at the site that began them, as resources are. */
static void count_scope(const struct site *begun_at, bool has_ended)
{
    struct site_record *site = recording ? entries_find_site(begun_at) : nullptr;

    if (site)
        count_one(has_ended ? &site->counts.released : &site->counts.acquired);
}

static void watch_process(void)
{
    pthread_atfork(nullptr, nullptr, recording_detach);
    endings_watch();
}

bool record_start(const char *folder, struct error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    recording_detach();
    entries_start();
    scopes_observe(count_scope);
    handles_start();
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
        entries_event(EVENT_TEXT, site, thread->failed, code, 0);
    else if (is_same_code || code == 0)
        entries_event(EVENT_WRONG_TEXT, site, thread->failed, code, 0);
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
    site->last_thread = thread->id;
    thread->is_injecting = false;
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

static unsigned status_use_flags(const struct site *site)
{
    const uintptr_t *returns;
    size_t count = site_frames(site, &returns);
    enum status_use use = status_use_at(returns, count);

    return (use == STATUS_USE_DROPPED ? FAULT_STATUS_DROPPED : 0) |
           (use == STATUS_USE_STORED ? FAULT_STATUS_STORED : 0) |
           (use == STATUS_USE_TESTED ? FAULT_STATUS_TESTED : 0);
}

static unsigned outermost_loop(const struct site *site)
{
    const uintptr_t *returns;

    for (size_t count = site_frames(site, &returns); count > 0; count--) {
        const char *module = code_place_of(returns[count - 1]).path;

        if (*module && !module_is_c_library(module) && call_may_be_in_loop(returns[count - 1]))
            return count;
    }
    return 0;
}

void record_fault(struct invocation *invocation, const struct fault *fault)
{
    struct thread_state *thread;
    struct site_record *site;

    if (!find_records(invocation, &thread, &site))
        return;
    recording->faults++;
    thread->is_injecting = true;
    thread->faulted = site;
    if (site->events & 1 << EVENT_FAULT)
        return;

    unsigned detail = (fault->sticky ? FAULT_STICKY : 0) | (fault->deferred ? FAULT_DEFERRED : 0) |
                      status_use_flags(invocation->site);

    if (site->counts.calls > 1)
        detail |= outermost_loop(invocation->site) << FAULT_LOOP_SHIFT;
    entries_event(EVENT_FAULT, site, nullptr, fault->error, detail);
}

static void note_failure(struct thread_state *thread, const struct call *call,
                         struct site_record *site, int code)
{
    const struct function *function = call_function(call);

    count_one(&site->counts.failures);
    recording->failures++;
    if (!thread->is_injecting) {
        entries_event(EVENT_FAILURE, site, nullptr, code, 0);
        handles_check_refused(call, site, code);
    } else if (function->acquires) {
        handles_note_failed_output(call, site);
    }
    thread->failed = site;
    thread->failed_code = code;
    if (function->library == LIBRARY_RUNTIME)
        thread->worked_since_slot = false;
}

/* A copy that is not asynchronous has also waited for what came before it. */
static bool has_waited(const struct function *function)
{
    return (function->traits & TRAIT_WAIT) ||
           ((function->traits & TRAIT_COPY) && !strstr(function_name(function), "Async"));
}

static void note_success(struct thread_state *thread, const struct call *call,
                         struct site_record *site)
{
    const struct function *function = call_function(call);
    uint64_t order = site->counts.last_order;

    if (function_does_work(function)) {
        atomic_store_explicit(&recording->last_work_order, order, memory_order_relaxed);
        atomic_fetch_add_explicit(&recording->progress, 1, memory_order_relaxed);
        thread->worked_since_slot = true;
        if (thread->faulted && !thread->is_injecting) {
            entries_event(EVENT_RESUMED, thread->faulted, nullptr, 0, 0);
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
        entries_event(EVENT_UNMODELLED, site, nullptr, 0, 0);
    if (function->traits & TRAIT_ERROR_TEXT)
        return;
    if (function->traits & TRAIT_LAST_ERROR) {
        if (code)
            entries_event(EVENT_SLOT_READ, site, entries_find_site(last_error_origin()), code,
                          thread->worked_since_slot);
        return;
    }
    if (code == 0)
        note_success(thread, call, site);
    else if (!is_pending)
        note_failure(thread, call, site, code);
    device_switches_note(thread, call, site, code == 0 || is_pending);
    site->counts.devices |= 1ULL << (unsigned)thread->device % 64;
}

void gf_note_checked(const char *, int code)
{
    const struct thread_state *thread = recording ? entries_thread() : nullptr;

    if (thread && thread->failed && thread->failed_code == code)
        entries_event(EVENT_CHECKED, thread->failed, nullptr, code, 0);
}
