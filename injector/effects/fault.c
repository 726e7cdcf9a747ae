#include "effects/fault.h"

#include "device/device.h"
#include "effects/absence.h"
#include "effects/context_loss.h"
#include "effects/failure.h"
#include "effects/nccl_async.h"
#include "effects/outputs.h"
#include "effects/trap.h"
#include "rules/history.h"

#include <errno.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

static void sleep_for(uint64_t duration_ns)
{
    struct timespec left = {(time_t)(duration_ns / 1000000000), (long)(duration_ns % 1000000000)};

    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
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

[[noreturn]] static void die(void)
{
    kill(getpid(), SIGKILL);
    /* The first process of a container cannot kill itself. */
    _exit(128 + SIGKILL);
}

/* "Already enabled" and its like describe a state, which the real call brings about. */
static bool describes_state(const struct function *function, int status)
{
    return function->traits & TRAIT_ALREADY_DONE && status == function->expected;
}

bool fault_apply(struct invocation *invocation, const struct selection *selection, int *status)
{
    const struct fault *fault = &selection->fault;

    if (!fault->is_echo)
        history_add_fault(invocation, fault);
    if (selection->delay_ns)
        sleep_for(selection->delay_ns);
    if (fault->kills)
        die();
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
        if (describes_state(call_function(&invocation->call), fault->error))
            device_call(invocation);
        *status = failure_apply(invocation, fault->error);
        if (selection->removes_device)
            absence_begin(&invocation->call, fault->error);
        if (invocation->call.symbol->function == FN_ncclCommInitAll)
            nccl_async_fail_init_all(invocation, fault->error);
        if (fault->sticky)
            context_loss_begin(&invocation->call, fault->error);
    }
    if (fault->poisoned)
        outputs_poison(&invocation->call);
    return true;
}
