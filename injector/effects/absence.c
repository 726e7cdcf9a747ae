#include "effects/absence.h"

#include "effects/failure.h"
#include "intercept/routes.h"
#include "rule.h"

/* What the runtime gives; and the driver, when it is the driver that is missing. */
static atomic_int runtime_status, driver_status;

void absence_begin(const struct call *call, int status)
{
    if (runtime_status)
        return;
    driver_status =
        call_function(call)->library == LIBRARY_DRIVER ? status : STATUS_CUDA_ERROR_STUB_LIBRARY;
    runtime_status =
        status == STATUS_cudaErrorStubLibrary && call_function(call)->library == LIBRARY_DRIVER
            ? STATUS_cudaErrorInsufficientDriver
            : status;
    routes_watch(WATCH_ALL);
}

static int without_device(const struct call *call)
{
    const struct function *function = call_function(call);

    switch (call->symbol->function) {

    case FN_cudaDriverGetVersion:
    case FN_cuDriverGetVersion:
        return 0;
    case FN_cuInit:
        return STATUS_CUDA_ERROR_NO_DEVICE;
    default:
        if (function->traits & TRAIT_UNLISTED && !(function->traits & TRAIT_LAST_ERROR))
            return 0;
        return function->library == LIBRARY_DRIVER ? STATUS_CUDA_ERROR_NOT_INITIALIZED
                                                   : STATUS_cudaErrorNoDevice;
    }
}

bool absence_answer(struct invocation *invocation, int *status)
{
    const struct call *call = &invocation->call;
    const struct function *function = call_function(call);

    if (!runtime_status || function->traits & TRAIT_NO_STATUS ||
        call->symbol->function == FN_cudaRuntimeGetVersion)
        return false;
    if (!function_is_cuda(function)) {
        *status = function->when_lost;
    } else if (runtime_status == STATUS_cudaErrorNoDevice) {
        *status = without_device(call);
    } else if (call->symbol->function == FN_cudaDriverGetVersion) {
        call_store(call, 0, 0);
        *status = 0;
        return true;
    } else {
        *status = function->library == LIBRARY_DRIVER ? driver_status : runtime_status;
        if (function->traits & TRAIT_ERROR_TEXT)
            call_store(call, 1, 0);
    }
    return *status && failure_apply(invocation, *status);
}

void absence_undo(void)
{
    runtime_status = 0;
}
