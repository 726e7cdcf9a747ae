#include "fault/capture.h"

#include "device.h"

/* The stream on which this thread began a capture. A library's call does not name its stream. */
static thread_local uint64_t captured_stream;
static atomic_int open_count;

bool capture_is_open(void)
{
    return open_count != 0;
}

void capture_follow(const struct call *call, int status)
{
    uint64_t traits = call_function(call)->traits;

    if (traits & TRAIT_BEGINS_CAPTURE && status == 0) {
        device_stream_of(call, &captured_stream);
        open_count++;
    } else if (traits & TRAIT_ENDS_CAPTURE) {
        captured_stream = 0;
        /* An end with no beginning is the program's mistake, and ends nobody else's capture. */
        if (status != STATUS_cudaErrorIllegalState &&
            status != STATUS_cudaErrorStreamCaptureUnmatched &&
            status != STATUS_cudaErrorStreamCaptureWrongThread)
            for (int open = open_count;
                 open > 0 && !atomic_compare_exchange_weak(&open_count, &open, open - 1);)
                continue;
    }
}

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

    if (function->traits & TRAIT_SPOILS_CAPTURE && device_stream_of(&invocation->call, &stream))
        invalidate(stream);
    else if (captured_stream && spoils_any_capture(function, status))
        invalidate(captured_stream);
    if (function->traits & TRAIT_ENDS_CAPTURE)
        capture_follow(&invocation->call, (int)device_call(invocation));
}
