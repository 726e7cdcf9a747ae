#include "effects/doomed_work.h"

#include "base/process.h"
#include "device/device.h"
#include "effects/context_loss.h"
#include "ledger/scopes.h"
#include "rule.h"

#include <stdlib.h>

struct callback {
    void (*function)(void *stream, int status, void *data);
    void *data;
    int status;
};

static void call_back(void *stream, int status, void *data)
{
    struct callback callback = *(struct callback *)data;

    free(data);
    callback.function(stream, status ? status : callback.status, callback.data);
}

static void give_status_to_callback(struct call *call, int status)
{
    if (!call_pointer(call, 1))
        return;

    struct callback *callback = process_allocate(sizeof *callback);

    *callback = (struct callback){call_pointer(call, 1), call_pointer(call, 2), status};
    call->words[symbol_parameter(call->symbol, 1)->word] = (uintptr_t)call_back;
    call->words[symbol_parameter(call->symbol, 2)->word] = (uintptr_t)callback;
}

static bool is_captured(const struct call *call)
{
    uint64_t stream;
    int state = 0;

    return scopes_are_open() && call_stream(call, &stream) &&
           DEVICE_ASK(nullptr, FN_cuStreamIsCapturing, stream, (uintptr_t)&state) == 0 && state;
}

bool doomed_work_skip(struct invocation *invocation)
{
    struct call *call = &invocation->call;
    const struct function *function = call_function(call);
    int status = context_loss_coming();

    if (status == 0 || !function_is_cuda(function) || is_captured(call))
        return false;
    if (call->symbol->function == FN_cudaStreamAddCallback ||
        call->symbol->function == FN_cuStreamAddCallback)
        give_status_to_callback(call, status);
    return function->traits & (TRAIT_LAUNCH | TRAIT_COPY) ||
           strstr(function_name(function), "LaunchHostFunc");
}
