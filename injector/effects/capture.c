#include "effects/capture.h"

#include "device/device.h"
#include "ledger/scopes.h"

/* Through the driver, which leaves the runtime's last error alone. */
static void invalidate(uint64_t stream)
{
    int state = 0;

    /* A capture forbids the query. */
    if (DEVICE_ASK(nullptr, FN_cuStreamIsCapturing, stream, (uintptr_t)&state) == 0 && state != 0)
        DEVICE_ASK(nullptr, FN_cuStreamQuery, stream);
}

/* A library's failed launch does, and so does a call that the capture is said to have forbidden. */
static bool spoils_any_capture(const struct function *function, int status)
{
    if (function->traits & (TRAIT_COMPUTE | TRAIT_COLLECTIVE))
        return status == function_library(function)->fatal;
    return status == STATUS_cudaErrorStreamCaptureUnsupported;
}

void capture_spoil(struct invocation *invocation, int status)
{
    const struct function *function = call_function(&invocation->call);
    uint64_t stream;

    if (function->traits & TRAIT_SPOILS_CAPTURE && call_stream(&invocation->call, &stream))
        invalidate(stream);
    else if (scopes_captured_stream() && spoils_any_capture(function, status))
        invalidate(scopes_captured_stream());
    if (function->traits & TRAIT_ENDS_CAPTURE)
        device_call(invocation);
}
