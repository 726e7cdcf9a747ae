#include "fault/fault.h"

#include "device.h"
#include "fault/capture.h"
#include "fault/context_loss.h"
#include "fault/history.h"
#include "fault/last_error.h"
#include "fault/nccl_async.h"
#include "fault/nccl_group.h"
#include "fault/outputs.h"
#include "fault/trap.h"

#include <errno.h>
#include <time.h>

static void sleep_for(uint64_t duration_ns)
{
    struct timespec left = {(time_t)(duration_ns / 1000000000), (long)(duration_ns % 1000000000)};

    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

int fault_fail_call(struct invocation *invocation, int status)
{
    const struct function *function = call_function(&invocation->call);

    if (function->library == LIBRARY_NCCL)
        nccl_group_spoil(invocation, status);
    capture_spoil(invocation, status);
    outputs_leave_failed(&invocation->call);
    if (function->library == LIBRARY_RUNTIME && !(function->traits & TRAIT_LAST_ERROR))
        last_error_set(invocation->entry->module, status);
    return status;
}

/* A real call that gets far enough to fail in the context has made it, if it was the first call. */
static void make_context(const struct invocation *invocation, const struct fault *fault)
{
    const struct function *function = call_function(&invocation->call);
    const struct module *runtime = invocation->entry->module;

    if (function->library != LIBRARY_RUNTIME || function->when_lost != STATUS_STICKY ||
        !(fault->deferred || fault->sticky || fault->error == function_library(function)->oom))
        return;
    if (!device_has_context())
        DEVICE_ASK(runtime, FN_cudaFree, 0);
}

/* The call succeeds, and the error is met later. */
static int defer(struct invocation *invocation, const struct selection *selection)
{
    const struct fault *fault = &selection->fault;

    if (call_function(&invocation->call)->library == LIBRARY_NCCL)
        return nccl_async_fail(invocation, fault->error);
    if (selection->options & OPTION_TRAP && !device_is_simulated())
        trap_launch(invocation);
    else
        context_loss_defer(fault->error, fault->sticky);
    return 0;
}

/* "Not finished yet" is no failure, so it leaves no error behind. */
static int answer_pending(struct invocation *invocation, int pending)
{
    if (call_function(&invocation->call)->library != LIBRARY_NCCL)
        return pending;

    /* NCCL says this of work that it has accepted. */
    int status = (int)device_call(invocation);

    return status == 0 ? pending : status;
}

bool fault_apply(struct invocation *invocation, const struct selection *selection, int *status)
{
    const struct fault *fault = &selection->fault;

    history_add_fault(invocation, fault);
    if (selection->delay_ns)
        sleep_for(selection->delay_ns);
    if (selection->options & OPTION_HANG)
        nccl_async_hang(&invocation->call);
    if (fault->error == 0)
        return false;
    make_context(invocation, fault);
    if (fault->deferred) {
        *status = defer(invocation, selection);
    } else if (fault->error == function_library(call_function(&invocation->call))->pending) {
        *status = answer_pending(invocation, fault->error);
    } else {
        *status = fault_fail_call(invocation, fault->error);
        if (invocation->call.symbol->function == FN_ncclCommInitAll)
            nccl_async_fail_init_all(invocation, fault->error);
        if (fault->sticky)
            context_loss_begin(&invocation->call, fault->error);
    }
    if (fault->poisoned)
        outputs_poison(&invocation->call);
    return true;
}
