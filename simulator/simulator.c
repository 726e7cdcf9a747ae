/* Finds each call's model, and prepares what the model's flags ask for. */
#include "simulator.h"

#include "cuda/capture.h"
#include "cuda/kernel_services.h"
#include "request.h"
#include "state/adoption.h"
#include "state/budget.h"
#include "state/companion.h"
#include "state/context.h"
#include "state/loss.h"
#include "state/monitor.h"
#include "state/stream.h"

#include <errno.h>

/* Explained in catalog/traits/simulator.ini. */
enum model_flag {
    UNLOCKED = 1 << 0,
    INITIALISED = 1 << 1,
    CONTEXT = 1 << 2,
    STREAM = 1 << 3,
    WORK = 1 << 4,
    UNSAFE = 1 << 5,
    REAL = 1 << 6,
    CODE = 1 << 7,
};

enum model_id {
#define MODEL(name, flags) MODEL_##name,
#include "simulator_models.def"
#undef MODEL
};

static const uint8_t model_flags[] = {
#define MODEL(name, flags) flags,
#include "simulator_models.def"
#undef MODEL
};

static const uint16_t function_models[FUNCTION_COUNT] = {
#define FUNCTION(function, model) [FN_##function] = MODEL_##model,
#include "simulator_functions.def"
#undef FUNCTION
};

int model_declined(struct request *)
{
    return DECLINED;
}

int model_unmodelled(struct request *)
{
    return UNMODELLED;
}

/* A switch, because a table of pointers would be relocated in every process. */
static int run_model(enum model_id model, struct request *request)
{
    switch (model) {
#define MODEL(name, flags)                                                                         \
    case MODEL_##name:                                                                             \
        return model_##name(request);
#include "simulator_models.def"
#undef MODEL
    }
    return UNMODELLED;
}

static int prepare(struct request *request, unsigned flags)
{
    int status = 0;

    if (flags & (INITIALISED | CONTEXT | STREAM | WORK))
        status = context_require_driver(request);
    if (!status && flags & (CONTEXT | STREAM | WORK))
        status = context_require(request);
    if (!status && flags & (STREAM | WORK))
        status = stream_require(request);
    if (!status && flags & WORK)
        status = capture_admit_work(request->stream);
    if (!status && flags & UNSAFE)
        status = capture_admit_unsafe_call(request->thread);
    return status;
}

/* How the call's library reports that CUDA refused it with `status`. */
static int refusal(const struct request *request, int status)
{
    const struct function *function = call_function(request->call);
    enum library_id library = function->library;

    if (library == LIBRARY_RUNTIME || library == LIBRARY_DRIVER)
        return status;
    /* With no device, libraries fail to start as they do on a lost one. */
    return status == STATUS_cudaErrorNoDevice && function->when_lost > 0
               ? function->when_lost
               : request_library(request)->fatal;
}

static bool is_barred_from_callbacks(enum model_id model, const struct function *function)
{
    if (function->traits & TRAIT_GLUE || function == &catalog_functions[FN_cuEventQuery])
        return false;
    return model == MODEL_device_current ||
           model_flags[model] & (INITIALISED | CONTEXT | STREAM | WORK);
}

/* With no device, the runtime cannot start, and even its last error stays. */
static bool needs_absent_device(enum model_id model, const struct function *function)
{
    return function->library == LIBRARY_RUNTIME && !(function->traits & TRAIT_GLUE) &&
           model != MODEL_declined && model != MODEL_driver_version && !devices_count();
}

static int serve(enum model_id model, struct request *request)
{
    uint64_t waits = queue_wait_count();
    int status = loss_status(request, context_in_use(request), false);

    if (status)
        return status;
    status = prepare(request, model_flags[model]);
    status = status ? refusal(request, status) : run_model(model, request);
    if (queue_wait_count() == waits)
        return status;
    kernel_output_flush();

    int lost = loss_status(request, context_in_use(request), true);

    return lost ? lost : status;
}

static void note_failure(const struct request *request, int status)
{
    const struct function *function = call_function(request->call);

    if (function->traits & (TRAIT_LAST_ERROR | TRAIT_NO_STATUS))
        return;
    adoption_miss();
    if (function->library == LIBRARY_RUNTIME && status != NOT_READY)
        request->thread->last_errors[request->call->copy] = (uint16_t)status;
    if (function->traits & TRAIT_NULLS_OUTPUT && function->library != LIBRARY_NCCL)
        call_store(request->call, symbol_find_role(request->call->symbol, ROLE_ACQUIRED), 0);
}

void simulator_start(unsigned device_count, bool runs_kernels)
{
    monitor_start();
    host_thread_start();
    devices_start(device_count);
    budget_start(runs_kernels);
}

enum simulator_answer simulator_call(const struct call *call, uint64_t *result)
{
    enum model_id model = function_models[call->symbol->function];
    int saved_errno = errno;
    struct request request = {.call = call, .thread = host_thread_self()};
    int status;

    if (model_flags[model] & CODE)
        executor_load();
    request.is_nested = request.thread->is_in_call;
    request.thread->is_in_call = true;
    if (request.thread->is_in_callback && is_barred_from_callbacks(model, call_function(call))) {
        status = refusal(&request, STATUS_cudaErrorNotPermitted);
    } else if (needs_absent_device(model, call_function(call))) {
        status = STATUS_cudaErrorNoDevice;
    } else if (model_flags[model] & UNLOCKED) {
        status = run_model(model, &request);
    } else {
        monitor_enter();
        status = serve(model, &request);
        monitor_leave();
    }
    request.thread->is_in_call = request.is_nested;
    errno = saved_errno;
    *result = status == UNMODELLED ? request_library(&request)->unsupported : status;
    if (status && status != DECLINED)
        note_failure(&request, (int)*result);
    if (model_flags[model] & REAL)
        adoption_miss();
    adoption_blame(call_function(call));
    if (status == DECLINED)
        return SIMULATOR_DECLINED;
    return status == UNMODELLED ? SIMULATOR_UNMODELLED : SIMULATOR_ANSWERED;
}
