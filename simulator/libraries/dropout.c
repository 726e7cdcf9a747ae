/* The settings of cuDNN's dropout descriptor. The vendor makes the descriptor, but would need a
 * device to seed its states. */
#include "libraries/handle.h"

enum { DESCRIPTOR, HANDLE, PROBABILITY, STATES, SEED_OUTPUT, SEED };

struct dropout {
    struct object object;
    float probability;
    uint64_t states, seed;
};

int model_dropout(struct request *request)
{
    uint64_t descriptor = argument(request, DESCRIPTOR);
    struct dropout *self = object_find(descriptor, OBJECT_DROPOUT);
    float probability;

    if (request_function(request) == FN_cudnnDestroyDropoutDescriptor) {
        object_destroy_handle(descriptor, OBJECT_DROPOUT);
        return DECLINED;
    }
    if (!descriptor || !object_find(argument(request, HANDLE), RESOURCE_HANDLE))
        return STATUS_CUDNN_STATUS_BAD_PARAM;
    if (request_function(request) == FN_cudnnGetDropoutDescriptor) {
        struct dropout known = self ? *self : (struct dropout){};

        reply_if_asked(request, STATES, known.states);
        reply_if_asked(request, SEED_OUTPUT, known.seed);
        return reply_bytes(request, PROBABILITY, &known.probability, sizeof known.probability);
    }
    memcpy(&probability, call_bytes(request->call, PROBABILITY), sizeof probability);
    if (!(probability >= 0 && probability <= 1))
        return STATUS_CUDNN_STATUS_BAD_PARAM;
    self = object_create_as(descriptor, OBJECT_DROPOUT, sizeof *self, nullptr);
    self->probability = probability;
    self->states = argument(request, STATES);
    self->seed = argument(request, SEED);
    return 0;
}
