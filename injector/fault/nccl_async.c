#include "fault/nccl_async.h"

#include "configuration.h"
#include "device.h"
#include "fault/fault.h"
#include "process.h"

#include <time.h>
#include <unistd.h>

constexpr int MAX_TROUBLES = 4096;

/* A failed communicator, or a hung call, which has no error. */
struct trouble {
    uint64_t serial; /* 0 once the communicator is aborted */
    uint64_t communicator;
    int error;
    bool stalls_stream;
    int device;
    uint64_t stream;
};

/* Under the configuration lock, which is already safe across fork. */
static struct trouble troubles[MAX_TROUBLES];
static atomic_uint trouble_limit;

static uint64_t communicator_of(const struct call *call)
{
    int index = symbol_find_resource(call->symbol, RESOURCE_COMMUNICATOR);

    return index < 0 ? 0 : call_integer(call, index);
}

static uint64_t add(struct trouble trouble)
{
    static uint64_t last_serial;
    unsigned index = 0;

    configuration_lock();
    while (index < trouble_limit && troubles[index].serial)
        index++;
    if (index == MAX_TROUBLES)
        process_fail(&(struct error){"too many NCCL faults are waiting for ncclCommAbort"});
    trouble.serial = ++last_serial;
    troubles[index] = trouble;
    if (index == trouble_limit)
        trouble_limit++;
    configuration_unlock();
    return trouble.serial;
}

/* Returns the first trouble that is like `wanted`; its serial is 0 if there is none. */
static struct trouble find(bool (*is_like)(const struct trouble *, const struct trouble *wanted),
                           struct trouble wanted)
{
    struct trouble found = {};

    configuration_lock();
    for (unsigned index = 0; index < trouble_limit && !found.serial; index++)
        if (troubles[index].serial && is_like(&troubles[index], &wanted))
            found = troubles[index];
    configuration_unlock();
    return found;
}

static bool is_same(const struct trouble *trouble, const struct trouble *wanted)
{
    return trouble->serial == wanted->serial;
}

static bool is_error_of(const struct trouble *trouble, const struct trouble *wanted)
{
    return trouble->error && trouble->communicator == wanted->communicator;
}

static bool holds_up(const struct trouble *trouble, const struct trouble *wanted)
{
    return trouble->stalls_stream && trouble->device == wanted->device &&
           (!wanted->stalls_stream || trouble->stream == wanted->stream);
}

static void wait_for_abort(uint64_t serial)
{
    while (find(is_same, (struct trouble){.serial = serial}).serial)
        nanosleep(&(struct timespec){.tv_nsec = 5000000}, nullptr);
}

/* 0 ends every trouble. */
static void end_troubles_of(uint64_t communicator)
{
    configuration_lock();
    for (unsigned index = 0; index < trouble_limit; index++)
        if (!communicator || !troubles[index].communicator ||
            troubles[index].communicator == communicator)
            troubles[index].serial = 0;
    while (trouble_limit > 0 && troubles[trouble_limit - 1].serial == 0)
        trouble_limit--;
    configuration_unlock();
}

int nccl_async_fail(struct invocation *invocation, int error)
{
    const struct call *call = &invocation->call;
    bool is_poll = call->symbol->function == FN_ncclCommGetAsyncError;
    struct trouble trouble = {
        .communicator = communicator_of(call), .error = error, .device = device_current()};

    if (is_poll)
        call_store(call, 1, error);
    if (error == STATUS_ncclInProgress)
        return is_poll ? 0 : (int)device_call(invocation);
    trouble.stalls_stream = device_stream_of(call, &trouble.stream);
    if (trouble.stalls_stream)
        DEVICE_ASK(invocation->entry->module, FN_ncclCommCuDevice, trouble.communicator,
                   (uintptr_t)&trouble.device);
    if (!find(is_error_of, trouble).serial)
        add(trouble);
    configuration_ask(WATCH_ALL);
    return 0;
}

void nccl_async_fail_init_all(struct invocation *invocation, int error)
{
    const uint64_t *communicators = call_pointer(&invocation->call, 0);

    /* A bad argument is found before any is made. */
    if (error == STATUS_ncclInvalidArgument || device_call(invocation) != 0)
        return;
    for (uint64_t index = 0; index < call_role(&invocation->call, ROLE_ACQUIRED_COUNT, 0); index++)
        add((struct trouble){.communicator = communicators[index], .error = error});
    configuration_ask(WATCH_ALL);
}

void nccl_async_hang(const struct call *call)
{
    while (call_function(call)->library != LIBRARY_NCCL)
        pause();
    wait_for_abort(add((struct trouble){.communicator = communicator_of(call)}));
}

static bool answer_nccl(struct invocation *invocation, int *status)
{
    const struct call *call = &invocation->call;
    uint64_t communicator = communicator_of(call);

    if (communicator == 0)
        return false;
    if (call->symbol->function == FN_ncclCommAbort) {
        end_troubles_of(communicator);
        return false;
    }

    int error = find(is_error_of, (struct trouble){.communicator = communicator}).error;

    if (error == 0)
        return false;
    *status = 0;
    if (call->symbol->function == FN_ncclCommGetAsyncError)
        call_store(call, 1, error);
    else
        *status = fault_fail_call(invocation, error);
    return true;
}

static bool answer_wait(const struct call *call, int *status)
{
    const struct function *function = call_function(call);
    struct trouble wanted = {.device = device_current()};

    wanted.stalls_stream = device_stream_of(call, &wanted.stream) || function->traits & TRAIT_COPY;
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

    if (trouble_limit == 0 || function->traits & TRAIT_NO_STATUS)
        return false;
    if (function->library == LIBRARY_NCCL)
        return answer_nccl(invocation, status);
    return function->traits & (TRAIT_WAIT | TRAIT_BLOCKS) && !function->releases &&
           answer_wait(&invocation->call, status);
}

void nccl_async_undo(void)
{
    end_troubles_of(0);
}
