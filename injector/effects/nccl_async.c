#include "effects/nccl_async.h"

#include "base/lock.h"
#include "base/process.h"
#include "device/device.h"
#include "effects/failure.h"
#include "intercept/routes.h"

#include <time.h>
#include <unistd.h>

constexpr int MAX_STALLS = 4096;

/* A failed communicator, or a hung call, which has no error. */
struct stall {
    uint64_t serial; /* 0 once the communicator is aborted */
    uint64_t communicator;
    int error;
    bool stalls_stream;
    int device;
    uint64_t stream;
};

/* Under LOCK_STALLS. */
static struct stall stalls[MAX_STALLS];
static atomic_uint stall_limit;

static uint64_t communicator_of(const struct call *call)
{
    int index = symbol_find_resource(call->symbol, RESOURCE_COMMUNICATOR);

    return index < 0 ? 0 : call_integer(call, index);
}

static uint64_t add(struct stall stall)
{
    static uint64_t last_serial;
    unsigned index = 0;

    lock_take(LOCK_STALLS);
    while (index < stall_limit && stalls[index].serial)
        index++;
    if (index == MAX_STALLS)
        process_fail(&(struct error){"too many NCCL faults are waiting for ncclCommAbort"});
    stall.serial = ++last_serial;
    stalls[index] = stall;
    if (index == stall_limit)
        stall_limit++;
    lock_release(LOCK_STALLS);
    return stall.serial;
}

/* Returns the first stall that is like `wanted`; its serial is 0 if there is none. */
static struct stall find(bool (*is_like)(const struct stall *, const struct stall *wanted),
                         struct stall wanted)
{
    struct stall found = {};

    lock_take(LOCK_STALLS);
    for (unsigned index = 0; index < stall_limit && !found.serial; index++)
        if (stalls[index].serial && is_like(&stalls[index], &wanted))
            found = stalls[index];
    lock_release(LOCK_STALLS);
    return found;
}

static bool is_same(const struct stall *stall, const struct stall *wanted)
{
    return stall->serial == wanted->serial;
}

static bool is_error_of(const struct stall *stall, const struct stall *wanted)
{
    return stall->error && stall->communicator == wanted->communicator;
}

static bool holds_up(const struct stall *stall, const struct stall *wanted)
{
    return stall->stalls_stream && stall->device == wanted->device &&
           (!wanted->stalls_stream || stall->stream == wanted->stream);
}

static void wait_for_abort(uint64_t serial)
{
    while (find(is_same, (struct stall){.serial = serial}).serial)
        nanosleep(&(struct timespec){.tv_nsec = 5000000}, nullptr);
}

/* 0 ends every stall. */
static void end_stalls_of(uint64_t communicator)
{
    lock_take(LOCK_STALLS);
    for (unsigned index = 0; index < stall_limit; index++)
        if (!communicator || !stalls[index].communicator ||
            stalls[index].communicator == communicator)
            stalls[index].serial = 0;
    while (stall_limit > 0 && stalls[stall_limit - 1].serial == 0)
        stall_limit--;
    lock_release(LOCK_STALLS);
}

int nccl_async_fail(struct invocation *invocation, int error)
{
    const struct call *call = &invocation->call;
    bool is_poll = call->symbol->function == FN_ncclCommGetAsyncError;
    struct stall stall = {
        .communicator = communicator_of(call), .error = error, .device = device_current()};

    if (is_poll)
        call_store(call, 1, error);
    if (error == STATUS_ncclInProgress)
        return is_poll ? 0 : (int)device_call(invocation);
    stall.stalls_stream = call_stream(call, &stall.stream);
    if (stall.stalls_stream)
        DEVICE_ASK(invocation->entry->module, FN_ncclCommCuDevice, stall.communicator,
                   (uintptr_t)&stall.device);
    if (!find(is_error_of, stall).serial)
        add(stall);
    routes_watch(WATCH_ALL);
    return 0;
}

void nccl_async_fail_init_all(struct invocation *invocation, int error)
{
    const uint64_t *communicators = call_pointer(&invocation->call, 0);

    /* A bad argument is found before any is made. */
    if (error == STATUS_ncclInvalidArgument || device_call(invocation) != 0)
        return;
    for (uint64_t index = 0; index < call_role(&invocation->call, ROLE_ACQUIRED_COUNT, 0); index++)
        add((struct stall){.communicator = communicators[index], .error = error});
    routes_watch(WATCH_ALL);
}

void nccl_async_hang(const struct call *call)
{
    while (call_function(call)->library != LIBRARY_NCCL)
        pause();
    wait_for_abort(add((struct stall){.communicator = communicator_of(call)}));
}

static bool answer_nccl(struct invocation *invocation, int *status)
{
    const struct call *call = &invocation->call;
    uint64_t communicator = communicator_of(call);

    if (communicator == 0)
        return false;
    if (call->symbol->function == FN_ncclCommAbort) {
        end_stalls_of(communicator);
        return false;
    }

    int error = find(is_error_of, (struct stall){.communicator = communicator}).error;

    if (error == 0)
        return false;
    *status = 0;
    if (call->symbol->function == FN_ncclCommGetAsyncError)
        call_store(call, 1, error);
    else
        *status = failure_apply(invocation, error);
    return true;
}

static bool answer_wait(const struct call *call, int *status)
{
    const struct function *function = call_function(call);
    struct stall wanted = {.device = device_current()};

    wanted.stalls_stream = call_stream(call, &wanted.stream) || function->traits & TRAIT_COPY;
    if (symbol_find_resource(call->symbol, RESOURCE_EVENT) >= 0)
        return false;

    uint64_t serial = find(holds_up, wanted).serial;

    *status = function_library(function)->pending;
    if (serial && function->traits & TRAIT_POLLS)
        return true;
    wait_for_abort(serial);
    return false;
}

bool nccl_async_answer(struct invocation *invocation, int *status)
{
    const struct function *function = call_function(&invocation->call);

    if (stall_limit == 0 || function->traits & TRAIT_NO_STATUS)
        return false;
    if (function->library == LIBRARY_NCCL)
        return answer_nccl(invocation, status);
    return function->traits & (TRAIT_WAIT | TRAIT_BLOCKS) && !function->releases &&
           answer_wait(&invocation->call, status);
}

void nccl_async_undo(void)
{
    end_stalls_of(0);
}
