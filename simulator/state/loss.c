#include "state/loss.h"

void loss_begin(struct context *context, int status)
{
    if (!context->failure)
        context->failure = status;
}

int loss_status(const struct request *request, struct context *context, bool has_waited)
{
    int when_lost = call_function(request->call)->when_lost;

    if (!context || !context->failure)
        return 0;
    context->is_failure_known |= has_waited;
    if (!context->is_failure_known)
        return 0;
    return when_lost == STATUS_STICKY ? context->failure : when_lost;
}

void loss_note_reset(struct context *context)
{
    if (context->failure) {
        context->failure = STATUS_cudaErrorDevicesUnavailable;
        context->is_failure_known = true;
    }
}
